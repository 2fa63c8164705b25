// Replies of OpenAI's Responses API, whole and streamed.

import type { Attempt } from "../../core/observation.js";
import type { Reply } from "../../core/reply.js";
import { readTool } from "../../core/request.js";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  type JsonObject,
  objectsIn,
  stringifyJson,
} from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import { ANY_API, RESPONSES } from "../breaches.js";
import { type Decoded, Decoder, decodeWith } from "../decoder.js";
import { SERVER_SENT_EVENTS } from "../event-stream.js";
import { callOf, textOf } from "./items.js";
import { StreamedItems } from "./streamed-items.js";

const ENDS = ["response.completed", "response.incomplete", "response.failed"];

type Said = Omit<Reply, "finishReason">;

function saidIn(items: JsonObject[]): Said {
  const text = (wanted: string): string =>
    items
      .filter(({ type }) => type === wanted)
      .map(textOf)
      .join("");
  return {
    content: text("message"),
    reasoning: text("reasoning"),
    calls: items.flatMap((item) => callOf(item) ?? []),
  };
}

class ResponseDecoder extends Decoder {
  readonly framing = SERVER_SENT_EVENTS;
  readonly noun = "response";
  readonly #items = new StreamedItems(this);

  constructor(readonly customTools: string[]) {
    super();
  }

  readWhole(response: JsonObject): boolean {
    if (!Array.isArray(response.output) || response.status === "failed") return false;
    this.#finish(response, objectsIn(response.output));
    // A background response is fetched later, by another route.
    if (["queued", "in_progress", "cancelled"].includes(asString(response.status))) this.facts.aborted = true;
    return true;
  }

  readEvent(event: JsonObject): void {
    const type = asString(event.type);
    if (!type.startsWith("response.")) return;
    this.#items.read(type, event);
    const { output, ...response } = asObject(event.response);
    Object.assign(this.envelope, response);
    if (!ENDS.includes(type)) return;

    const status = type.slice("response.".length);
    const done = this.#items.end(status === "completed");
    const listed = objectsIn(output);
    const answer = (items: JsonObject[]): string => stringifyJson({ ...saidIn(items), reasoning: "" });
    if (done && listed.length > 0 && answer(done) !== answer(listed)) {
      const fault = RESPONSES.outputDiffers({ event: type });
      this.breach({ rule: "endpoint-dialect", fault }, stringifyJson(listed));
    }
    // Some servers do not repeat the output here.
    this.#finish({ status, ...response }, listed.length > 0 ? listed : done);
  }

  override reportedError(): string | undefined {
    if (this.envelope.status !== "failed") return undefined;
    return asString(asObject(this.envelope.error).message) || 'its status is "failed"';
  }

  lack(): string | undefined {
    return this.reply.finishReason ? undefined : "a complete response.completed event";
  }

  #checkItem(item: JsonObject): void {
    if (objectsIn(item.content).some(({ refusal }) => refusal)) this.facts.declined = true;
    if (!callOf(item) && item.type !== "message" && item.type !== "reasoning") this.facts.builtInCalls = true;
    if (item.type !== "function_call") return;
    if (typeof (item.arguments ?? "") !== "string")
      this.breach({ rule: "arguments-not-string", fault: ANY_API.argumentsAsValue }, stringifyJson(item));
    const tool = asString(item.name);
    if (this.customTools.includes(tool))
      this.breach(
        { rule: "endpoint-dialect", fault: RESPONSES.customAsFunction({ tool }) },
        stringifyJson(item),
      );
  }

  #finish({ output, ...response }: JsonObject, items: JsonObject[] | undefined): void {
    Object.assign(this.envelope, response);
    if (items) Object.assign(this.reply, saidIn(items));
    for (const item of items ?? []) this.#checkItem(item);
    this.facts.replyId = asString(response.id) || undefined;
    const { reason } = asObject(response.incomplete_details);
    if (response.status === "incomplete")
      this.reply.finishReason = reason === "content_filter" ? reason : "length";
    else this.reply.finishReason = this.reply.calls.length > 0 ? "tool_calls" : "stop";
  }
}

/** llama-server calls a response completed even where a limit cut it short, so only the counts can tell. */
export function noteLimit(attempt: Attempt, used: unknown, limit: unknown): void {
  const { reply } = attempt;
  const saidComplete = reply?.finishReason === "stop" || reply?.finishReason === "tool_calls";
  if (!saidComplete || !(asNumber(limit) > 0 && asNumber(used) >= asNumber(limit))) return;
  reply.finishReason = "length";
  attempt.unreportedLimit = asNumber(limit);
}

/** A function of another namespace may have the same name. */
function listCustomTools({ tools }: JsonObject): string[] {
  const namesOf = (type: string): string[] =>
    asArray(tools)
      .filter((tool) => asObject(tool).type === type)
      .map((tool) => readTool(tool).name);
  const functions = namesOf("function");
  return namesOf("custom").filter((name) => !functions.includes(name));
}

export function decodeResponse(transfer: Transfer, request: JsonObject): Decoded {
  const decoded = decodeWith(new ResponseDecoder(listCustomTools(request)), transfer, request);
  const { attempt } = decoded;
  noteLimit(attempt, attempt.completionTokens, request.max_output_tokens ?? request.max_tokens);
  return decoded;
}
