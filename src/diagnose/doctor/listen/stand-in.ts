// Answers an agent in place of a server. A reply is only ever a sentence, so the agent has nothing to run.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { decodeRequest, MAX_BODY_BYTES } from "../../../apis/body.js";
import { dialectOfRoute } from "../../../apis/dialects.js";
import { REPLY_SHAPES } from "../../../apis/shapes.js";
import { type Api, conversationLack } from "../../../core/request.js";
import { describeError } from "../../../util/errors.js";
import { flatHeaders } from "../../../util/http.js";
import { type JsonObject, stringifyJson } from "../../../util/json.js";
import { readBodyWithin, sendJson } from "../../../util/serving.js";
import { clip } from "../../../util/text.js";

export interface HeardRequest {
  api: Api;
  headers: Record<string, string>;
  request: JsonObject;
}

export interface StandInEvents {
  /** Comes once the reply has been sent, or the agent has left. */
  onRequest(heard: HeardRequest): void;
  onRefusal(message: string): void;
}

const FAREWELL =
  "conform has received this request, and there is nothing to do. The result is in its terminal.";
const MODEL = "local";

/** What agents ask before their first request. Some send their tools only to a model that is said to take them. */
const SIDE_ANSWERS: [RegExp, JsonObject][] = [
  [/^\/(?:health\/?)?$/, { status: "ok" }],
  [
    /\/v1\/models\/?$|^\/models\/?$/,
    { object: "list", data: [{ id: MODEL, object: "model", owned_by: "conform" }] },
  ],
  [/\/count_tokens\/?$/, { input_tokens: 1 }],
  [/\/api\/tags$/, { models: [{ name: MODEL, model: MODEL, details: {} }] }],
  [/\/api\/show$/, { capabilities: ["completion", "tools"], details: {}, model_info: {} }],
];

const wantsStream = (api: Api, { stream }: JsonObject): boolean =>
  api === "ollama" ? stream !== false : stream === true;

function sendFarewell(outgoing: ServerResponse, api: Api, request: JsonObject): void {
  const { frames, writeWhole, finishStream, createFilter } = REPLY_SHAPES[api];
  const text = { content: FAREWELL, reasoning: "" };
  const reply = { ...text, calls: [], finishReason: "stop", promptTokens: 1, completionTokens: 1 };
  if (!wantsStream(api, request)) return void sendJson(outgoing, 200, writeWhole(reply, {}, request));
  const filter = createFilter?.(new Map());
  const events = finishStream({ reply, rest: text, sent: [], held: [], request });
  const completed = events.flatMap((event) => filter?.event(event) ?? [event]);
  outgoing.writeHead(200, { "content-type": frames.contentType });
  outgoing.end(completed.map(frames.write).join("") + frames.end);
}

/** Some agents urge the model on until it makes a call. Only an error that they do not retry ends that. */
const keepsUrging = (request: JsonObject): boolean => stringifyJson(request).split(FAREWELL).length > 2;

function sendError(outgoing: ServerResponse, status: number, message: string): void {
  const isOllama = outgoing.req.url?.startsWith("/api/");
  const error = { type: "invalid_request_error", message };
  sendJson(outgoing, status, isOllama ? { error: message } : { type: "error", error });
}

export function standIn({ onRequest, onRefusal }: StandInEvents): RequestListener {
  function refuse(outgoing: ServerResponse, status: number, message: string): void {
    // Agents look for many kinds of server with GET, and do without.
    if (outgoing.req.method === "POST") onRefusal(message);
    sendError(outgoing, status, message);
  }

  async function respond(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "GET", url = "/" } = incoming;
    const path = url.replace(/\?.*/s, "");
    const api = dialectOfRoute(method, path)?.api;
    if (!api) {
      const side = SIDE_ANSWERS.find(([route]) => route.test(path))?.[1];
      if (side) return sendJson(outgoing, 200, side);
      const known = "conform takes Chat Completions, Messages, Responses and Ollama's /api/chat";
      return refuse(outgoing, 404, `${method} ${clip(path, 100)} has no answer here: ${known}`);
    }
    const body = await readBodyWithin(incoming, MAX_BODY_BYTES);
    if (!body) return refuse(outgoing, 413, `The request is over ${MAX_BODY_BYTES / 2 ** 20} MB`);
    const headers = flatHeaders(incoming);
    const request = decodeRequest({ headers, body });
    if (!request) return refuse(outgoing, 400, "The request's body cannot be read as a JSON object");
    if (keepsUrging(request)) return sendError(outgoing, 400, FAREWELL);
    outgoing.on("close", () => {
      if (!conversationLack(api, request)) onRequest({ api, headers, request });
    });
    sendFarewell(outgoing, api, request);
  }

  return (incoming, outgoing) =>
    respond(incoming, outgoing).catch((error) => {
      if (outgoing.headersSent || outgoing.destroyed) outgoing.destroy();
      else refuse(outgoing, 400, `The request cannot be answered: ${describeError(error)}`);
    });
}
