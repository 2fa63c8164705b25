// Puts repaired calls into a reply, whole or streamed.
import { readEvents } from "../../apis/event-stream.js";
import type { Repair } from "../../core/exchange.js";
import { toMessage } from "../../core/reply.js";
import {
  asArray,
  asObject,
  asString,
  type JsonObject,
  stringifyJson,
  tryParseJson,
} from "../../util/json.js";
import type { CallStart } from "./call-start.js";

type Field = NonNullable<Repair["field"]>;

/** Resolves once the exchange's evidence is in. */
export type Decide = () => Promise<Repair | undefined>;

/** Makes what follows one field of the reply to a given request. */
export type NewCallStart = () => CallStart;

/** The keys under which a server may send each field. */
const KEYS: Record<Field, string[]> = {
  reasoning_content: ["reasoning_content", "reasoning"],
  content: ["content"],
};
const FIELDS = Object.keys(KEYS) as Field[];

const choiceOf = (chunk: JsonObject): JsonObject => asObject(asArray(chunk.choices)[0]);
const textIn = (message: JsonObject, field: Field): string =>
  KEYS[field].map((key) => asString(message[key])).find(Boolean) ?? "";
const toolCalls = ({ calls }: Repair) =>
  toMessage({ content: "", reasoning: "", calls, finishReason: null }).tool_calls ?? [];

/** Cuts a field of a message down to `length` characters. */
function keep(message: JsonObject, field: Field, length: number): void {
  for (const key of KEYS[field])
    if (message[key]) message[key] = asString(message[key]).slice(0, Math.max(0, length));
}

/** Only a reply with call syntax in its text, and no call, is worth waiting for a decision. */
export async function repairedWhole(
  body: string,
  newCallStart: NewCallStart,
  decide: Decide,
): Promise<string> {
  const completion = asObject(tryParseJson(body));
  const choice = choiceOf(completion);
  const message = asObject(choice.message);
  const suspect =
    asArray(message.tool_calls).length === 0 &&
    FIELDS.some((field) => newCallStart().add(textIn(message, field)).found);
  const repair = suspect && (await decide());
  if (!repair) return body;
  keep(message, repair.field ?? "content", repair.offset ?? 0);
  Object.assign(message, { tool_calls: toolCalls(repair) });
  choice.finish_reason = "tool_calls";
  return stringifyJson(completion);
}

interface HeldEvent {
  /** Its bytes, one character each, so that an event that is not repaired goes out as it came. */
  bytes: string;
  chunk: JsonObject;
  /** How much of each field came before it. */
  before: Record<Field, number>;
}

/** Passes events on at once, until one holds what may be the start of a call. */
export class StreamRepairer {
  #partial = "";
  readonly #held: HeldEvent[] = [];
  readonly #length = { content: 0, reasoning_content: 0 };
  readonly #starts: Record<Field, CallStart>;
  /** An answer settles that whatever the reasoning held was a draft. */
  #answered = false;
  #serverCalled = false;

  constructor(newCallStart: NewCallStart) {
    this.#starts = { content: newCallStart(), reasoning_content: newCallStart() };
  }

  /** Of the field in which a call would be repaired, if the reply ended here. */
  get #start(): CallStart {
    return this.#starts[this.#answered ? "content" : "reasoning_content"];
  }

  push(chunk: Buffer): Buffer {
    const events = (this.#partial + chunk.toString("latin1")).split(/(?<=\n\r?\n)/);
    this.#partial = /\n\r?\n$/.test(events.at(-1) ?? "") ? "" : (events.pop() ?? "");
    let released = "";
    for (const bytes of events) {
      this.#take(bytes);
      if (this.#serverCalled || !this.#start.holds) released += this.#release();
    }
    return Buffer.from(released, "latin1");
  }

  async end(decide: Decide): Promise<Buffer> {
    const repair = this.#start.found && !this.#serverCalled ? await decide() : undefined;
    if (repair) for (const event of this.#held) this.#rewrite(event, repair);
    return Buffer.from(this.#release() + this.#partial, "latin1");
  }

  #release(): string {
    return this.#held
      .splice(0)
      .map(({ bytes }) => bytes)
      .join("");
  }

  #take(bytes: string): void {
    const chunk = asObject(tryParseJson(readEvents(Buffer.from(bytes, "latin1").toString())[0]?.data ?? ""));
    const delta = asObject(choiceOf(chunk).delta);
    this.#held.push({ bytes, chunk, before: { ...this.#length } });
    this.#serverCalled ||= asArray(delta.tool_calls).length > 0;
    this.#answered ||= textIn(delta, "content").trim() !== "";
    for (const field of FIELDS) {
      this.#length[field] += textIn(delta, field).length;
      this.#starts[field].add(textIn(delta, field));
    }
  }

  #rewrite(event: HeldEvent, repair: Repair): void {
    const { chunk, before } = event;
    const choice = choiceOf(chunk);
    if (!choice.delta) return;
    const delta = asObject(choice.delta);
    keep(delta, repair.field ?? "content", (repair.offset ?? 0) - before[repair.field ?? "content"]);
    if (choice.finish_reason) {
      Object.assign(delta, { tool_calls: toolCalls(repair).map((call, index) => ({ index, ...call })) });
      choice.finish_reason = "tool_calls";
    }
    const emptied = Object.values(delta).every((value) => value === "") && !choice.finish_reason;
    event.bytes = emptied ? "" : Buffer.from(`data: ${stringifyJson(chunk)}\n\n`).toString("latin1");
  }
}
