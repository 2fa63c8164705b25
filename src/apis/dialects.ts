// The HTTP APIs through which a client can ask for a reply, behind one interface.

import type { Attempt } from "../core/observation.js";
import { type Api, apiOfPath } from "../core/request.js";
import type { Subject } from "../core/subject.js";
import type { JsonObject } from "../util/json.js";
import type { Transfer } from "../util/wire.js";
import { decodeReply } from "./chat/reply.js";
import { CHAT_PATH, chatEdits } from "./chat/request.js";
import type { Decoded } from "./decoder.js";
import { decodeMessage } from "./messages/reply.js";
import * as messages from "./messages/request.js";
import { decodeOllamaReply } from "./ollama/reply.js";
import * as ollama from "./ollama/request.js";
import type { RequestEdits } from "./request-edits.js";
import { decodeResponse } from "./responses/reply.js";
import * as responses from "./responses/request.js";

/** What an API calls the things that findings speak of. */
interface Terms {
  finishReason: string;
  stop: string;
  tool_calls: string;
  length: string;
  /** Where a client sends reasoning back. */
  reasoning: string;
}

/** One of the HTTP APIs through which a client can ask for a reply. */
export interface Dialect {
  api: Api;
  path: string;
  terms: Terms;
  /** What its servers want beside a bearer token. */
  headers?(key: string | undefined): Record<string, string>;
  /** The chat request that means what the client meant. Rules read this one. */
  meaning(request: JsonObject): JsonObject;
  /** What a request on this route is for, if it asks for no reply. */
  explainOtherPurpose?(request: JsonObject): string | undefined;
  edits: RequestEdits;
  /** Whether a client needs an id on each call of this reply, to send its result. */
  callsHaveIds(attempt: Attempt): boolean;
  /** Never throws: whatever cannot be read becomes the attempt's failure. `request` may be in either shape. */
  decodeReply(transfer: Transfer, request: JsonObject): Decoded;
}

export const DIALECTS: Record<Api, Dialect> = {
  chat: {
    api: "chat",
    path: CHAT_PATH,
    terms: {
      finishReason: "finish_reason",
      stop: "stop",
      tool_calls: "tool_calls",
      length: "length",
      reasoning: "reasoning_content",
    },
    meaning: (request) => request,
    edits: chatEdits,
    callsHaveIds: ({ legacyCall }) => !legacyCall,
    decodeReply,
  },
  messages: {
    api: "messages",
    path: "/v1/messages",
    terms: {
      finishReason: "stop_reason",
      stop: "end_turn",
      tool_calls: "tool_use",
      length: "max_tokens",
      reasoning: "a thinking block",
    },
    headers: (key) => ({ "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) }),
    meaning: messages.meaning,
    edits: messages.messagesEdits,
    callsHaveIds: () => true,
    decodeReply: decodeMessage,
  },
  responses: {
    api: "responses",
    path: "/v1/responses",
    terms: {
      finishReason: "status",
      stop: "completed",
      tool_calls: "completed",
      length: "incomplete",
      reasoning: "a reasoning item",
    },
    meaning: responses.meaning,
    edits: responses.responsesEdits,
    callsHaveIds: () => true,
    decodeReply: decodeResponse,
  },
  ollama: {
    api: "ollama",
    path: ollama.OLLAMA_PATH,
    terms: {
      finishReason: "done_reason",
      stop: "stop",
      tool_calls: "stop",
      length: "length",
      reasoning: "thinking",
    },
    meaning: ollama.meaning,
    explainOtherPurpose: ollama.explainOtherPurpose,
    edits: ollama.ollamaEdits,
    callsHaveIds: () => false,
    decodeReply: decodeOllamaReply,
  },
};

/** Undefined for a route that asks for no reply of a model. */
export function dialectOfRoute(method: string, path: string): Dialect | undefined {
  const api = method === "POST" ? apiOfPath(path) : undefined;
  return api && DIALECTS[api];
}

export const dialectOfExchange = ({ path, api }: { path: string; api?: Api }): Dialect =>
  DIALECTS[api ?? apiOfPath(path) ?? "chat"];

/** A request of any API, as a subject holds it. */
export function requestIn(api: Api, sent: JsonObject): Pick<Subject, "api" | "request" | "native"> {
  return { api, request: DIALECTS[api].meaning(sent), native: api === "chat" ? undefined : sent };
}
