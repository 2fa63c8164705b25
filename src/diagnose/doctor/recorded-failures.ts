// Judges recordings, and keeps a few examples of each different failure. Memory does not grow with their length.
import type { Levels } from "../../assert/findings.js";
import type { Judge } from "../../assert/judge.js";
import { propertiesOf } from "../../assert/rules/index.js";
import { promote } from "../../cases/promote.js";
import type { Exchange } from "../../core/exchange.js";
import { ignore } from "../../core/options.js";
import type { Rebuilt } from "../../core/rebuilt.js";
import { type Finding, fingerprintOf, type Result } from "../../core/result.js";
import { identifyEngine } from "../../engines/registry.js";
import type { Registry } from "../../formats/registry.js";
import { repairedReply } from "../../recorder/repair/decide.js";
import { judgeExchange } from "../../replay/runner.js";
import { readExchanges } from "../../traffic/input-files.js";
import { subjectOfExchange } from "../../traffic/subject.js";
import { stringifyJson } from "../../util/json.js";
import { distinctFindings, listErrors } from "./faults.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";
import type { TestRequest } from "./question.js";

const MAX_EXAMPLES = 3;
const REMEMBERED_EXCHANGES = 32;

function listComplaints(result: Result): Finding[] {
  if (result.status === "fail") return distinctFindings(listErrors(result));
  return distinctFindings(result.findings.filter(({ rule }) => propertiesOf(rule).warningIsWorthCuring));
}

export interface RecordedFailure {
  /** That of its first exchange, or the name of a file that has no failure. */
  id: string;
  findings: Finding[];
  /** Empty if its request cannot be sent again. */
  examples: TestRequest[];
  /** Exchanges before it that had no fault. */
  passing: TestRequest[];
  similar: string[];
  template?: string;
  serverArgs?: string[];
  contextSize?: number;
  /** The id of the engine that served it. */
  engine: string;
  /** As the server named it. */
  build?: string;
  rebuilt?: Rebuilt;
}

interface Judged {
  exchange: Exchange;
  file: string;
  result: Result;
}

function countNeededTokens(findings: Finding[]): number | undefined {
  const { promptTokens = 0, contextSize } =
    findings.find(({ rule }) => rule === "context-overflow")?.params ?? {};
  return contextSize === undefined ? undefined : Math.max(Number(promptTokens), Number(contextSize) + 1);
}

class FailureCollector {
  readonly failures = new Map<string, RecordedFailure>();
  #recent: Judged[] = [];
  #fileHasFailed = false;

  constructor(
    readonly formats: Registry,
    readonly levels: Levels,
  ) {}

  add(judged: Judged): void {
    if (judged.file !== this.#recent.at(-1)?.file) this.endFile();
    const findings = listComplaints(judged.result);
    this.#fileHasFailed ||= findings.length > 0;
    if (findings.length > 0) this.#addFailure(judged, findings);
    if (this.#recent.push(judged) > REMEMBERED_EXCHANGES) this.#recent.shift();
  }

  /** A file with no failure is represented by its last exchange, which the given server may yet fail. */
  endFile(): void {
    const at = this.#recent.findLastIndex(({ result }) => result.status === "pass");
    const [last] = this.#recent.splice(at);
    if (at >= 0 && last && !this.#fileHasFailed) {
      const examples = this.#toExample(last, ["reasoning-dropped"]).map((test) => ({
        ...test,
        hasPassed: true,
      }));
      this.failures.set(last.file, { ...this.#describe(last, []), id: last.file, examples });
    }
    this.#recent = [];
    this.#fileHasFailed = false;
  }

  #addFailure(judged: Judged, findings: Finding[]): void {
    const { file, result } = judged;
    // Faults of one kind may need different cures, such as another keyword taken out.
    const key = stringifyJson([file, findings.map((finding) => [fingerprintOf(finding), finding.remedies])]);
    const known = this.failures.get(key);
    known?.similar.push(result.case);
    const failure = known ?? this.#describe(judged, findings);
    this.failures.set(key, failure);
    const rules = findings.map(({ rule }) => rule);
    if (failure.examples.length < MAX_EXAMPLES)
      failure.examples.push(...this.#toExample(judged, rules, countNeededTokens(findings)));
  }

  #describe({ exchange, file, result }: Judged, findings: Finding[]): RecordedFailure {
    const { template, serverArgs, contextSize } = subjectOfExchange(exchange, file, this.formats).recorded;
    const engine = identifyEngine(exchange);
    const passed = this.#recent.filter((other) => other.result.status === "pass");
    return {
      id: result.case,
      findings,
      examples: [],
      passing: passed.slice(-MAX_EXAMPLES).flatMap((other) => this.#toRequest(other)),
      similar: [],
      template,
      serverArgs: serverArgs?.slice(),
      contextSize,
      engine: engine.traits.id,
      rebuilt: exchange.rebuilt,
      build: engine.describe(exchange.server, { withTools: true }).version,
    };
  }

  #toExample(judged: Judged, rules: string[], neededTokens?: number): TestRequest[] {
    const before = this.#recent.filter(({ result }) => result.conversation === judged.result.conversation);
    const last = before.at(-1);
    const spansTurns = rules.some((rule) => propertiesOf(rule).spansTurns);
    const [previous] = last && spansTurns ? this.#toRequest(last, before.slice(0, -1)) : [];
    const strictRules = rules.filter((rule) => propertiesOf(rule).warningIsWorthCuring);
    return this.#toRequest(judged, before).map((test) => ({
      ...this.#withRepairableReply(test, judged),
      previous,
      neededTokens,
      strictRules,
    }));
  }

  /** A call that was left in the text can be repaired with no raw output, so that can be tried on the reply itself. */
  #withRepairableReply(test: TestRequest, { exchange, file }: Judged): TestRequest {
    // What such a case expects is only what the server replied, fault and all.
    const { needs_output, expect, ...data } = test.data;
    if (!needs_output) return test;
    const subject = subjectOfExchange(exchange, file, this.formats);
    const { recorded } = subject;
    const isRepairable = recorded.attempts.some((each) =>
      repairedReply(subject, recorded, each, this.formats),
    );
    return isRepairable ? { ...test, data, recordedReply: recorded } : test;
  }

  #toRequest({ exchange, file }: Judged, before: Judged[] = []): TestRequest[] {
    const data = promote(exchange, file, this.formats, this.levels)?.data;
    const earlier = before.flatMap((other) => {
      const {
        api,
        request,
        native = request,
        recorded,
      } = subjectOfExchange(other.exchange, file, this.formats);
      const reply = recorded.attempts[0]?.reply;
      return reply ? { api, request: native, reply } : [];
    });
    return data ? [{ data: { ...data, id: exchange.id }, origin: { file }, earlier }] : [];
  }
}

/** `damaged` are the files that are cut off, or could not all be read. */
export async function readRecordedTraffic(
  files: readonly string[],
  judge: Judge,
  masker: DiagnosisMasker,
  { warn = ignore, signal }: DoctorOptions,
): Promise<{ failures: RecordedFailure[]; damaged: string[] }> {
  const collector = new FailureCollector(judge.formats, judge.levels);
  const damaged = new Set<string>();
  for await (const [exchange, file] of readExchanges(files, warn, (_, broken) => void damaged.add(broken))) {
    signal?.throwIfAborted();
    const result = judgeExchange(exchange, file, judge);
    await masker.learnResult(result);
    collector.add({ exchange, file, result });
    if (result.status === "error") warn(masker.maskText(`${result.case}: ${result.reason}`));
  }
  collector.endFile();
  return { failures: [...collector.failures.values()], damaged: [...damaged] };
}
