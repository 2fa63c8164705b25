// Cuts a pasted text into the requests, replies and errors that it shows, and the prose between them.
import { recogniseReply } from "../../apis/recognise.js";
import type { Gap } from "../../core/rebuilt.js";
import { type Api, apiOfPath, conversationLack } from "../../core/request.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
} from "../../util/json.js";
import { type Answer, streamOf, type ToldError } from "../rebuilding.js";
import { readErrorBody, readStatus, withGatewayWords } from "./error-lines.js";
import { findObjects } from "./literals.js";

export type Piece =
  | { kind: "request"; api?: Api; request: JsonObject; isWhole: boolean }
  | { kind: "reply"; api: Api; answer: Answer }
  | { kind: "error"; error: ToldError }
  | { kind: "prose"; text: string };

interface Dump {
  api: Api;
  events: JsonObject[];
  /** Lines were left out or cut. */
  hasGap: boolean;
}

/** What may stand between two events of one stream, beside the prefixes of a log. */
const ELISION = /^[^\w\n]*(?:\.{3}|…|⋮|snip|omitted|truncated)|\d more (?:chunks|lines|events)/im;
/** Usage and the like may follow the event that ends a reply. */
const MAX_CLOSING_EVENTS = 3;
const DONE = /\[DONE\]/;

const firstChoice = ({ choices }: JsonObject): JsonObject => asObject(asArray(choices)[0]);

function apiOfEvent(value: JsonObject): Api | undefined {
  const type = asString(value.type);
  if (/^(?:message_(?:start|delta|stop)|content_block_\w+|ping)$/.test(type)) return "messages";
  if (type.startsWith("response.")) return "responses";
  if (isObject(value.message) && typeof value.done === "boolean") return "ollama";
  return firstChoice(value).delta || value.object === "chat.completion.chunk" ? "chat" : undefined;
}

const opensStream = (event: JsonObject): boolean =>
  event.type === "message_start" ||
  event.type === "response.created" ||
  Boolean(asObject(firstChoice(event).delta).role) ||
  event.done !== undefined;

const endsStream = (event: JsonObject): boolean =>
  event.done === true ||
  Boolean(firstChoice(event).finish_reason) ||
  /^(?:message_stop|response\.(?:completed|incomplete|failed))$/.test(asString(event.type));

function closeDump({ api, events, hasGap }: Dump, endsInDone: boolean): Piece {
  const isWhole = !hasGap && opensStream(events[0] ?? {}) && (endsInDone || events.some(endsStream));
  return { kind: "reply", api, answer: streamOf(api, events, isWhole ? [] : ["whole-reply"]) };
}

/** People often paste only the choice or the message of a reply. */
function readReply(value: JsonObject, isWhole: boolean): Piece | undefined {
  const api = recogniseReply(stringifyJson(value));
  const lacks: Gap[] = isWhole ? ["framing"] : ["framing", "whole-reply"];
  if (api) return { kind: "reply", api, answer: { body: stringifyJson(value), lacks } };
  if (asObject(value.message).role === "assistant") {
    const hasEnd = Boolean(value.finish_reason);
    return readReply(
      { choices: [{ message: value.message, finish_reason: value.finish_reason }] },
      isWhole && hasEnd,
    );
  }
  const isMessage =
    value.role === "assistant" || (typeof value.content === "string" && "tool_calls" in value);
  return isMessage ? readReply({ choices: [{ message: value }] }, false) : undefined;
}

function readRequest(request: JsonObject, isWhole: boolean, before: string): Piece | undefined {
  const hasTurns =
    !conversationLack("chat", request) || (request.model && !conversationLack("responses", request));
  if (!hasTurns) return undefined;
  const api = [...before.matchAll(/\/(?:v1|api)\/[\w/]+/g)]
    .map(([path]) => apiOfPath(path))
    .findLast(Boolean);
  return { kind: "request", api: request.messages ? api : "responses", request, isWhole };
}

/** With its line break, if the next thing stands on a line of its own. */
const lastLineOf = (text: string): string => text.slice(text.trimEnd().lastIndexOf("\n") + 1);

function readError(value: JsonObject, before: string): Piece | undefined {
  const error = readErrorBody(value);
  if (!error) return undefined;
  const statusLine = before.match(/^(?:< )?HTTP\/[\d.]+ [45]\d\d/gm)?.at(-1);
  const status = readStatus(lastLineOf(before).trim()) ?? readStatus(statusLine ?? "");
  return { kind: "error", error: { ...error, status: status ?? error.status } };
}

/** An SDK or a log may print a reply or an error as a member of something else. */
function readObject(value: Json, isWhole: boolean, before: string): Piece | undefined {
  if (!isObject(value)) return undefined;
  const own = readError(value, before) ?? readReply(value, isWhole) ?? readRequest(value, isWhole, before);
  if (own) return own;
  for (const key of ["response", "body", "data", "json_data", "responseBody"]) {
    const held = value[key];
    const [inText] = typeof held === "string" ? findObjects(held) : [];
    const piece = readObject(inText?.value ?? held ?? null, inText?.isWhole ?? isWhole, before);
    if (piece) return piece;
  }
  return undefined;
}

/** Whether an event that follows a dump is no longer part of it. */
const isAfterEnd = ({ events }: Dump, event: JsonObject, before: string): boolean =>
  DONE.test(before) || (opensStream(event) && events.slice(-MAX_CLOSING_EVENTS).some(endsStream));

export function* splitIntoPieces(text: string): Generator<Piece> {
  let taken = 0;
  let dump: Dump | undefined;
  for (const { value, start, end, isWhole } of findObjects(text)) {
    const before = text.slice(taken, start);
    const event = asObject(value);
    const api = event.done === true && !dump ? undefined : apiOfEvent(event);
    const piece = api ? undefined : readObject(value, isWhole, before.slice(-2000));
    if (!api && !piece) continue;
    taken = end;
    const isErrorEvent = piece?.kind === "error" && /data: *$/.test(before);
    if (dump && (api === dump.api || isErrorEvent) && !isAfterEnd(dump, event, before)) {
      dump.events.push(event);
      dump.hasGap ||= !isWhole || ELISION.test(before) || before.includes("{");
      continue;
    }
    if (dump) yield closeDump(dump, DONE.test(before));
    dump = api && { api, events: [event], hasGap: !isWhole };
    // The line that leads up to an error belongs to it.
    const lead = piece?.kind === "error" ? lastLineOf(before) : "";
    yield { kind: "prose", text: before.slice(0, before.length - lead.length) };
    if (piece?.kind === "error")
      yield { ...piece, error: withGatewayWords(piece.error, lead + text.slice(start, end)) };
    else if (piece) yield piece;
  }
  const rest = text.slice(taken);
  if (dump) {
    dump.hasGap ||= /^\s*(?:\.{3}|…|data: *\{)/.test(rest);
    yield closeDump(dump, DONE.test(rest));
  }
  yield { kind: "prose", text: rest };
}
