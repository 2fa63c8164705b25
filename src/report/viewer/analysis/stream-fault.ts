// Finds the event of a stream with which a fault reached the client.
import { firstDifference } from "../../../assert/diff.js";
import type { StreamStep } from "../../../core/observation.js";
import type { Quote } from "../../../core/quote.js";
import type { AttemptResult, Difference, Finding } from "../../../core/result.js";
import { findFaultInArguments } from "./argument-faults.js";
import { textOf } from "./leaves.js";
import { indexOfWord, unescaped, verbatim } from "./rewritten.js";

export interface StreamFault {
  step: number;
  finding: Finding;
}

type Found = number | undefined;

class Stream {
  constructor(
    readonly steps: StreamStep[],
    readonly attempt: AttemptResult,
  ) {}

  /** The event at which the reply failed, or else the last. */
  get last(): number {
    return this.steps.findLastIndex(({ unread }) => !unread);
  }

  /** What never arrives is missed when the stream says that it has finished. */
  get end(): number {
    const finish = this.steps.findLastIndex(
      ({ data, unread }) => !unread && /"(?:finish|stop|done)_reason":\s*"/.test(data),
    );
    return finish >= 0 ? finish : this.last;
  }

  ofQuote({ in: place, offset, text }: Quote, finding: Finding): Found {
    const [, event] = /^event (\d+)/.exec(place) ?? [];
    if (event) return Math.min(Number(event), this.steps.length) - 1;
    if (place === "error" || place === "body") return this.last;
    const [, index, part] = /^tool_calls\[(\d+)\](?:\.(name|arguments))?$/.exec(place) ?? [];
    const call = index && this.attempt.reply?.tool_calls?.[Number(index)]?.function;
    if (!call) return this.#ofPath(place, offset);
    const inArguments =
      findFaultInArguments(finding, call.arguments) ?? (part === "arguments" ? offset : undefined);
    if (inArguments !== undefined)
      return this.#first(({ calls }) => (calls[Number(index)] ?? 0) > inArguments);
    const isOfName = part === "name" || text === call.name;
    return this.#ofPath(isOfName ? `tool_calls[${index}].name` : place, offset);
  }

  ofDifference({ path, actual, expected, offset = 0 }: Difference): Found {
    const { reply } = this.attempt;
    if (path === "content" || path === "reasoning_content") {
      const text = reply?.[path] ?? "";
      const differsAt = typeof expected === "string" ? firstDifference(expected, text.trim()) : offset;
      return this.#ofPath(path, text.length - text.trimStart().length + differsAt);
    }
    const [, index, inner] = /^tool_calls\[(\d+)\](\.arguments.+)?/.exec(path) ?? [];
    if (actual === undefined && index) return this.end;
    if (!inner || actual === undefined) return this.#ofPath(path, 0);
    const text = reply?.tool_calls?.[Number(index)]?.function.arguments ?? "";
    const view = typeof actual === "string" ? unescaped(verbatim(text)) : verbatim(text);
    const key = /[^.[\]"]+(?=(?:"\])?(?:\[\d+\])*$)/.exec(inner.replace(/(?:\[\d+\])+$/, ""))?.[0] ?? "";
    const keyAt = indexOfWord(view.text, key);
    const at = view.text.indexOf(textOf(actual), keyAt < 0 ? 0 : keyAt + key.length);
    return this.#first(
      ({ calls }) => (calls[Number(index)] ?? 0) > view.toSource(at < 0 ? Math.max(0, keyAt) : at + offset),
    );
  }

  #ofPath(path: string, offset: number): Found {
    if (path === "finish_reason") return this.end;
    if (path === "content") return this.#first(({ content }) => content > offset);
    if (path.startsWith("reasoning")) return this.#first(({ reasoning }) => reasoning > offset);
    const [, index, ofName] = /^tool_calls\[(\d+)\](\.name)?/.exec(path) ?? [];
    if (!index) return undefined;
    // A name may come in parts, and is wrong only once it is whole.
    const wanted = (ofName && this.attempt.reply?.tool_calls?.[Number(index)]?.function.name.length) || 0;
    return this.#first(
      ({ calls, names }) => calls.length > Number(index) && (names?.[Number(index)] ?? wanted) >= wanted,
    );
  }

  #first(test: (step: StreamStep) => boolean): number {
    const index = this.steps.findIndex(test);
    return index < 0 ? this.end : index;
  }
}

/** `findings` come in the order of their importance. Those about the request or another attempt have no event. */
export function streamFault(
  findings: Finding[],
  attempt: AttemptResult,
  steps: StreamStep[],
): StreamFault | undefined {
  const stream = new Stream(steps, attempt);
  for (const finding of findings) {
    const { evidence, attempts, expected } = finding;
    if (expected || (attempts && !attempts.includes(attempt.mode))) continue;
    const places = [
      ...(evidence.quotes ?? []).map((quote) => stream.ofQuote(quote, finding)),
      ...(evidence.differences ?? []).slice(0, 20).map((difference) => stream.ofDifference(difference)),
    ].filter((step) => step !== undefined);
    if (places.length > 0) return { step: Math.min(...places), finding };
  }
  return undefined;
}
