// What decoding a reply has in common in every API.

import { nestsTooDeep, repliedTooDeep } from "../core/nesting.js";
import type { Attempt, Breach, Failure, StreamStep } from "../core/observation.js";
import { quote } from "../core/quote.js";
import type { Reply } from "../core/reply.js";
import { asObject, asString, isObject, type Json, type JsonObject, tryParseJson } from "../util/json.js";
import { clip } from "../util/text.js";
import type { Transfer } from "../util/wire.js";
import { decodeBody } from "./body.js";
import { ANY_API } from "./breaches.js";
import type { Framing, StreamEvent } from "./framing.js";
import { cachedLength, outputLength, promptLength, promptTime, reasoningLength } from "./usage.js";

export interface Decoded {
  attempt: Attempt;
  /** The members beside the reply itself, such as `id` and `usage`. In a stream, the last of each. */
  envelope: JsonObject;
  /** Where a reply has several choices, `attempt` is the first. */
  otherChoices?: Attempt[];
  /** How many choices it has beyond those that were asked for. */
  unreadChoices?: number;
}

/** The message of an error body, or the body itself. */
export function errorMessage(text: string): string {
  const body = asObject(tryParseJson(text));
  return asString(asObject(body.error).message ?? body.error ?? body.message) || clip(text.trim(), 2000);
}

function readError(text: string): Pick<Failure, "message" | "param"> {
  const param = asString(asObject(asObject(tryParseJson(text)).error).param);
  return { message: errorMessage(text), ...(param && { param }) };
}

/** Builds the reply that the server meant, and notes where it broke its API on the way. */
export abstract class Decoder {
  readonly reply: Reply = { content: "", reasoning: "", calls: [], finishReason: null };
  readonly envelope: JsonObject = {};
  /** The first of each kind. */
  readonly breaches: Breach[] = [];
  /** What the attempt should say beside the reply. */
  readonly facts: Partial<Attempt> = {};
  /** Names the event that is being read, in evidence. */
  place = "body";

  /** One JSON body may stand for a stream, as its only line. */
  readonly takesWholeForStream: boolean = false;

  abstract readonly framing: Framing;
  /** What a whole reply is called. */
  abstract readonly noun: string;
  /** False for a body that is not one of these. */
  abstract readWhole(body: JsonObject): boolean;
  abstract readEvent(event: JsonObject, name: string | undefined): void;
  /** What a stream that has ended still lacks, if anything. */
  abstract lack(): string | undefined;
  /** Notes what shows only once a stream has ended without an error. */
  endStream(_text: string): void {}
  /** The error that the reply itself reports. */
  reportedError(): string | undefined {
    return undefined;
  }

  /** Events that only keep the connection alive. */
  ignores(event: StreamEvent): boolean {
    return this.framing.isFiller(event);
  }

  parse(text: string): Json | undefined {
    if (!nestsTooDeep(text)) return tryParseJson(text);
    this.facts.tooDeep = true;
    return undefined;
  }

  breach(breach: Omit<Breach, "at">, text: string): void {
    const kindOf = ({ rule, fault }: typeof breach): string =>
      rule === "endpoint-dialect" ? JSON.stringify([fault.code, fault.identity]) : rule;
    if (!this.breaches.some((other) => kindOf(other) === kindOf(breach)))
      this.breaches.push({ ...breach, at: quote(this.place, text) });
  }
}

/** `reply` is as far as it has been assembled with this event. */
function measureStep({ ms, name, data }: StreamEvent, { content, reasoning, calls }: Reply): StreamStep {
  return {
    ms,
    event: name,
    data,
    content: content.length,
    reasoning: reasoning.length,
    calls: calls.map((call) => call.arguments.length),
    names: calls.map((call) => call.name.length),
  };
}

function readEvent(event: StreamEvent, decoder: Decoder): Failure | undefined {
  if (decoder.ignores(event)) return undefined;
  const { name, data } = event;
  const chunk = decoder.parse(data);
  const { error, object, type } = asObject(chunk);
  if (error || [name, object, type].includes("error")) return { kind: "stream", ...readError(data) };
  if (!isObject(chunk)) return { kind: "body", message: `an event is not a JSON object: ${clip(data, 200)}` };
  decoder.readEvent(chunk, name);
  return undefined;
}

function readStream(
  text: string,
  { response, ending }: Transfer,
  decoder: Decoder,
  steps: StreamStep[],
): Failure | undefined {
  const events = decoder.framing.readEvents(text, response?.chunks);
  for (const [index, event] of events.entries()) {
    decoder.place = `event ${index + 1}`;
    const failure = readEvent(event, decoder);
    steps.push(measureStep(event, decoder.reply));
    if (!failure) continue;
    for (const later of events.slice(index + 1))
      steps.push({ ...measureStep(later, decoder.reply), unread: true });
    return failure;
  }
  const message = decoder.reportedError();
  if (message) return { kind: "stream", message };
  decoder.endStream(text);
  const lack = ending === "complete" && decoder.lack();
  if (lack)
    decoder.breach({ rule: "stream-unterminated", fault: ANY_API.endMissing({ lack }) }, text.slice(-200));
  return undefined;
}

function readWhole(text: string, decoder: Decoder): Failure | undefined {
  return decoder.readWhole(asObject(decoder.parse(text)))
    ? undefined
    : { kind: "body", message: `the body is no ${decoder.noun}: ${errorMessage(text)}` };
}

function noteContentType(headers: Record<string, string>, decoder: Decoder): void {
  const given = headers["content-type"];
  if (!given || decoder.framing.isStream(headers)) return;
  const fault = ANY_API.contentType({ given: clip(given, 80), due: decoder.framing.contentType });
  decoder.place = "content-type";
  decoder.breach({ rule: "endpoint-dialect", fault, minor: true }, given);
}

/** An SDK that has asked for a stream never looks at the content type. `request` is empty where it is not at hand. */
function isStream(
  headers: Record<string, string>,
  text: string,
  framing: Framing,
  request: JsonObject,
): boolean {
  const mayHaveAsked = request.stream === true || Object.keys(request).length === 0;
  return framing.isStream(headers) || (mayHaveAsked && framing.startsAsStream(text));
}

/** Never throws: whatever cannot be read becomes the attempt's failure. */
export function decodeWith(decoder: Decoder, transfer: Transfer, request: JsonObject): Decoded {
  const { response, ending, error, sideUnknown } = transfer;
  const { framing } = decoder;
  const body = response && decodeBody(response);
  const text = body ? body.text : null;
  const streamed =
    response?.status === 200
      ? isStream(response.headers, text ?? "", framing, request)
      : request.stream === true;
  const attempt: Attempt = { mode: streamed ? "streamed" : "whole", reply: null };
  const steps: StreamStep[] = [];
  if (response && response.status >= 300)
    attempt.failure = { kind: "status", status: response.status, ...readError(text ?? "") };
  else if (text === undefined) attempt.failure = { kind: "body", message: `the body ${body?.obstacle}` };
  else if (text !== null && (streamed || ending === "complete")) {
    attempt.failure = streamed ? readStream(text, transfer, decoder, steps) : readWhole(text, decoder);
    if (streamed && response) noteContentType(response.headers, decoder);
    if (streamed || !attempt.failure) attempt.reply = decoder.reply;
    const owesStream = request.stream === true && !transfer.unstreamed && !decoder.takesWholeForStream;
    if (!streamed && !attempt.failure && owesStream)
      decoder.breach({ rule: "stream-unterminated", fault: ANY_API.notAStream }, text);
  }
  // Clients hang up once they have the finish reason, without waiting for the stream's last bytes.
  const finished = Boolean(attempt.reply?.finishReason);
  if (ending === "server-error")
    attempt.failure ??= {
      kind: "connection",
      message: error ?? "connection lost",
      ...(sideUnknown && { sideUnknown }),
    };
  else if (ending !== "complete" && !finished && !attempt.failure) attempt.aborted = true;
  if (attempt.aborted && sideUnknown) attempt.abortCause = error;
  const { breaches, facts, envelope } = decoder;
  if (repliedTooDeep({ ...attempt, ...facts }))
    return { attempt: { mode: attempt.mode, reply: null, aborted: true, tooDeep: true }, envelope };
  return {
    attempt: {
      ...attempt,
      ...facts,
      breaches,
      steps: streamed ? steps : undefined,
      promptTokens: facts.promptTokens ?? promptLength(envelope),
      cachedTokens: cachedLength(envelope) ?? facts.cachedTokens,
      promptMs: promptTime(envelope, transfer.unstreamed ? undefined : steps),
      completionTokens: outputLength(envelope),
      reasoningTokens: reasoningLength(envelope),
    },
    envelope,
  };
}
