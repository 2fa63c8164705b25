// Writes the exchange that a log or a pasted text tells of, so that every rule and view takes it like a captured one.
import { DIALECTS } from "../apis/dialects.js";
import type { RepairedReply } from "../apis/reply-shape.js";
import { REPLY_SHAPES } from "../apis/shapes.js";
import { saysNotReady } from "../core/observation.js";
import type { Gap, Rebuilt } from "../core/rebuilt.js";
import type { Api } from "../core/request.js";
import { ENGINES } from "../engines/registry.js";
import { unwrapError } from "../engines/wrapped-errors.js";
import { isObject, type JsonObject, stringifyJson, tryParseJson } from "../util/json.js";
import { clip } from "../util/text.js";
import type { Imported } from "./importers/imported.js";

/** What came back, as far as the source tells. */
export interface Answer extends Pick<Rebuilt, "lacks" | "noAnswer"> {
  status?: number;
  body?: string;
  isStream?: boolean;
  /** The id of the engine whose words an error is in. */
  engine?: string;
}

export interface ToldError {
  message: string;
  status?: number;
  /** The error's other members, such as `param`. */
  members?: JsonObject;
}

/** It stands in where the source has no status, and no finding shows it. */
const SOME_ERROR_STATUS = 500;

/** With no headers to go by, only the words tell. A gateway's come first, since its user must change things there. */
function findAuthor(message: string): string | undefined {
  const inner = unwrapError(message).message;
  const gateway = ENGINES.find(({ wrappedError }) => wrappedError?.(message));
  return (gateway ?? ENGINES.find(({ wroteError }) => wroteError(inner)))?.traits.id;
}

export function failWith({ message, status, members }: ToldError): Answer {
  const ownWords = unwrapError(message).message;
  if (saysNotReady(ownWords))
    return { lacks: [], noAnswer: `The server was not ready (${clip(ownWords, 200)}). Try again later.` };
  return {
    engine: findAuthor(message),
    status: status ?? SOME_ERROR_STATUS,
    body: stringifyJson({ error: { ...members, message } }),
    lacks: status === undefined ? ["status"] : [],
  };
}

export function streamOf(api: Api, events: JsonObject[], lacks: Gap[]): Answer {
  const { frames } = REPLY_SHAPES[api];
  return { body: events.map(frames.write).join("") + frames.end, isStream: true, lacks };
}

export function answerWith(api: Api, reply: RepairedReply, request: JsonObject): Answer {
  const { finishStream, writeWhole } = REPLY_SHAPES[api];
  const lacks: Gap[] = ["framing"];
  // Only in a stream can Messages carry arguments that are no JSON.
  if (api === "messages" && reply.calls.some((call) => !isObject(tryParseJson(call.arguments))))
    return streamOf(api, finishStream({ reply, rest: reply, sent: [], held: [], request }), lacks);
  const { usage, ...body } = writeWhole(reply, {}, request);
  const isCounted = (reply.promptTokens ?? reply.completionTokens) !== undefined;
  return { body: stringifyJson(isCounted ? { ...body, usage } : body), lacks };
}

/** A tool of which only the name is known, and perhaps the names of some parameters. */
export function defineOpenTool(api: Api, name: string, keys: readonly string[] = []): JsonObject {
  const parameters = { type: "object", properties: Object.fromEntries(keys.map((key) => [key, {}])) };
  if (api === "messages") return { name, input_schema: parameters };
  if (api === "responses") return { type: "function", name, parameters, strict: false };
  return { type: "function", function: { name, parameters } };
}

export function rebuildExchange(api: Api, request: JsonObject, answer: Answer, source: Rebuilt): Imported {
  const { status = 200, body, isStream = false, lacks, noAnswer, engine } = answer;
  const { stream, ...fields } = request;
  // Ollama's own API streams unless it is told not to.
  const sent = isStream || api === "ollama" ? { ...fields, stream: isStream } : fields;
  const contentType = isStream ? REPLY_SHAPES[api].frames.contentType : "application/json";
  const bytes = body === undefined ? undefined : Buffer.from(body);
  return {
    startedAt: "",
    engine,
    method: "POST",
    path: DIALECTS[api].path,
    request: { headers: {}, body: Buffer.from(stringifyJson(sent)) },
    response: bytes
      ? { status, headers: { "content-type": contentType }, body: bytes, chunks: [[0, bytes.length]] }
      : null,
    ending: bytes ? "complete" : "interrupted",
    rebuilt: { ...source, lacks: [...source.lacks, ...lacks], noAnswer },
    rawMissing:
      source.from === "agent-log" ? "an agent's log does not hold it" : "the pasted text does not hold it",
  };
}
