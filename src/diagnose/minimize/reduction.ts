import type { Case } from "../../cases/schema.js";
import { callValue } from "../../core/expectation.js";
import type { Reading } from "../../core/reading.js";
import type { Reply } from "../../core/reply.js";
import type { Opinion } from "../../replay/opinion.js";
import { digestOf } from "../../util/digest.js";
import { asObject, type JsonObject, stringifyJson } from "../../util/json.js";
import { escapeRegExp } from "../../util/text.js";

export interface Examiner {
  /** The reference parser's reading of another output to the same request. */
  read(data: Case, output: string): Reading | undefined;
  describeOpinion(data: Case): Opinion;
  /** Runs the case, and says whether it shows the fault. */
  showsFault(data: Case): Promise<boolean>;
}

export type Pass = (reduction: Reduction) => Promise<void>;

export const sizeOf = ({ request, output, server_args }: Case): number =>
  Buffer.byteLength(stringifyJson([request, output, server_args]));

/** The fields that `expect` states, with the values of `reply`. */
function following(expect: Case["expect"], reply: Reply): Case["expect"] {
  if (!expect) return undefined;
  const checksArguments = expect.tool_calls?.every((call) => call.arguments !== undefined) ?? true;
  const values = {
    content: reply.content,
    reasoning_content: reply.reasoning,
    finish_reason: reply.finishReason,
    tool_calls: reply.calls.map(callValue).map((call) => ({
      name: call.name,
      arguments: checksArguments ? asObject(call.arguments) : undefined,
    })),
  };
  const stated = Object.entries(values).filter(
    ([field]) => expect[field as keyof typeof values] !== undefined,
  );
  return { ...expect, ...Object.fromEntries(stated) };
}

export class Reduction {
  /** The smallest case so far, and what a correct server makes of it. Only `try` changes them. */
  best: Case;
  opinion: Opinion;
  readonly #tried = new Set<string>();

  constructor(
    start: Case,
    readonly examiner: Examiner,
  ) {
    this.best = start;
    this.opinion = examiner.describeOpinion(start);
  }

  get output(): string {
    return this.best.output ?? "";
  }

  /** A tool or a property that the output names must stay, or a server's grammar would refuse the output. */
  outputNames(name: string): boolean {
    return new RegExp(`(?<!\\w)${escapeRegExp(name)}(?!\\w)`).test(this.output);
  }

  tryRequest = (request: JsonObject): Promise<boolean> => this.try({ request });
  tryOutput = (output: string): Promise<boolean> => this.try({ output });

  /** Keeps the change if the case gets smaller, stays as valid, and still shows the fault. */
  async try(change: Partial<Case>): Promise<boolean> {
    const candidate = { ...this.best, ...change };
    if (sizeOf(candidate) >= sizeOf(this.best)) return false;
    const key = digestOf(stringifyJson(candidate));
    if (this.#tried.has(key)) return false;
    this.#tried.add(key);

    const reply =
      candidate.output === undefined ? undefined : this.examiner.read(candidate, candidate.output)?.reply;
    if (change.output === undefined) {
      // A schema can decide how a value is read.
      if (stringifyJson(reply) !== stringifyJson(this.opinion.reading?.reply)) return false;
    } else if (reply) candidate.expect = following(candidate.expect, reply);
    const opinion = this.examiner.describeOpinion(candidate);
    if ([...opinion.doubts.keys()].some((doubt) => !this.opinion.doubts.has(doubt))) return false;
    if (!(await this.examiner.showsFault(candidate))) return false;
    this.best = candidate;
    this.opinion = opinion;
    return true;
  }
}

/** Makes all the changes that these passes would like to, and tries them in one run. Most faults need no more. */
export const allAtOnce =
  (...passes: Pass[]): Pass =>
  async (reduction) => {
    const untried = new Reduction(reduction.best, { ...reduction.examiner, showsFault: async () => true });
    for (const pass of passes) await pass(untried);
    await reduction.tryRequest(untried.best.request);
  };
