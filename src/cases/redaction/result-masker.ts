// Masks results once they are judged. A baseline is compared before that, and so is not affected.
import { differenceParams } from "../../assert/describe.js";
import { firstDifference } from "../../assert/diff.js";
import type { Detail } from "../../core/detail.js";
import type { Quote } from "../../core/quote.js";
import type { Column, Difference, Finding, Result } from "../../core/result.js";
import { withoutHome, withPortableHome } from "./own-paths.js";
import { Redactor } from "./redactor.js";
import { maskStream } from "./stream-masking.js";

/** Each member is worked out when it is first read. Most outputs read none of a passing result's detail. */
function lazily<T extends object>(source: T, compute: (key: keyof T) => unknown): T {
  const lazy = {} as T;
  for (const key of Object.keys(source) as (keyof T)[]) {
    let value: unknown;
    const get = (): unknown => (value ??= compute(key));
    Object.defineProperty(lazy, key, { get, enumerable: true });
  }
  return lazy;
}

function findQuoted({ raw, reply, detail }: Result, place: string): string | null | undefined {
  if (place === "content" || place === "reasoning_content") return reply?.[place];
  if (place === "prompt") return detail?.prompt;
  const call = /^tool_calls\[(\d+)\]/.exec(place)?.[1];
  return call === undefined ? raw : reply?.tool_calls?.[Number(call)]?.function.arguments;
}

/** A message that sums up differences names the character at which they part. */
function withSummaryOf(masked: Difference[] | undefined, finding: Finding): Finding {
  const { message, params, evidence } = finding;
  if (!masked || !evidence.differences) return finding;
  const [before, after] = [differenceParams(evidence.differences).summary, differenceParams(masked).summary];
  if (params?.summary !== before) return finding;
  return { ...finding, message: message.replace(before, () => after), params: { ...params, summary: after } };
}

export class ResultMasker {
  /** By the label that it replaces. */
  readonly #labels = new Map<string, string>();
  #lastConversation: string | undefined;

  constructor(readonly redactor = new Redactor()) {
    redactor.learnEnvironment();
  }

  async maskColumns(columns: readonly Column[]): Promise<Column[]> {
    const masked: Column[] = [];
    for (const column of columns) {
      const args = column.args.map(withPortableHome);
      await this.redactor.learnCommand(args);
      masked.push({ ...column, label: this.#maskLabel(column.label), args: this.redactor.redact(args) });
    }
    return masked;
  }

  async mask(judged: Result): Promise<Result> {
    const result = { ...judged, target: this.#maskLabel(judged.target), file: withPortableHome(judged.file) };
    await this.#learn(result);
    if (this.redactor.isEmpty) return result;
    const { reason, title, source, file, changes, raw, expected, reply, attempts, detail } = result;
    const texts = { reason, title, source, file, changes, raw, expected, reply, attempts };
    return {
      ...result,
      ...this.redactor.redact(texts),
      findings: result.findings.map((finding) => this.maskFinding(finding, result)),
      detail: detail && this.#maskDetail(detail),
    };
  }

  #maskLabel(label: string): string {
    const known = this.#labels.get(label);
    if (known !== undefined) return known;
    const isTaken = [...this.#labels.values()].includes(withoutHome(label));
    const short = isTaken ? label : withoutHome(label);
    this.redactor.learnHomes(short);
    const masked = this.redactor.redact(short);
    this.#labels.set(label, masked);
    return masked;
  }

  /** Whole texts come first, so that a clipped one gets the placeholder of the whole secret. */
  async #learn(result: Result): Promise<void> {
    const { detail, raw, expected, attempts, findings, conversation, status, reason = "" } = result;
    // What a prompt adds to its request is the same in each turn.
    const isNextTurn = conversation !== undefined && conversation === this.#lastConversation;
    if (detail?.prompt !== undefined) this.#lastConversation = conversation;
    await this.redactor.learn([
      [detail?.request, detail?.native, detail?.client, raw, expected, result.reply, attempts],
      isNextTurn ? undefined : detail?.prompt,
      findings.map(({ evidence }) => evidence.quotes),
      [result.title, result.source, status === "blocked" ? undefined : reason],
    ]);
    // Beside the reply's text, an event may hold the path of the model.
    const events = detail?.streams.flatMap((steps) => [steps?.[0]?.data, steps?.at(-1)?.data]) ?? [];
    const ownWords = findings.flatMap(({ message, next = "" }) => [message, next]);
    this.redactor.learnHomes([result.file, reason, ...ownWords, ...events].join("\n"));
  }

  /** Masks what has been learnt so far. */
  maskFinding(finding: Finding, result?: Result): Finding {
    const { fingerprint, remedies, next, evidence } = finding;
    const differences = evidence.differences?.map((difference) => this.#maskDifference(difference));
    const { message, params } = withSummaryOf(differences, finding);
    return {
      ...finding,
      // The fingerprint of a server's error holds its words.
      ...this.redactor.redact({ fingerprint, message, params, remedies, next }),
      evidence: {
        ...evidence,
        differences,
        quotes: evidence.quotes?.map((quote) => this.#maskQuote(quote, result)),
      },
    };
  }

  /** Two secrets may part at their first character, and their placeholders only at the last. */
  #maskDifference(difference: Difference): Difference {
    const masked = this.redactor.redact(difference);
    const { expected, actual, offset } = masked;
    if (masked === difference || offset === undefined) return masked;
    if (typeof expected !== "string" || typeof actual !== "string") return masked;
    return { ...masked, offset: firstDifference(expected, actual) };
  }

  /** A quote may hold too little of a secret to be recognised, so it is cut from the masked text again. */
  #maskQuote(quote: Quote, result?: Result): Quote {
    const quoted = quote.text.replace(/…$/, "");
    const whole = result && findQuoted(result, quote.in);
    if (!whole?.startsWith(quoted, quote.offset)) return this.redactor.redact(quote);
    const masked = this.redactor.redact(whole).slice(quote.offset, quote.offset + quoted.length);
    return { ...quote, text: masked + quote.text.slice(quoted.length) };
  }

  #maskDetail(detail: Detail): Detail {
    return lazily(detail, (key) =>
      key === "streams"
        ? detail.streams.map((steps) => steps && maskStream(steps, this.redactor))
        : this.redactor.redact(detail[key]),
    );
  }
}
