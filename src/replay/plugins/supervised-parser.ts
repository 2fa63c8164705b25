// Someone else's parser, in a process that is started again after a crash or a hang.
import { assembleDeltas } from "../../apis/chat/reply.js";
import type { Attempt } from "../../core/observation.js";
import { ConformError } from "../../util/errors.js";
import { asArray, asString, isObject, type JsonObject } from "../../util/json.js";
import { type ParserCommand, ParserProcess } from "./parser-process.js";
import type { ParseRequest } from "./protocol.js";

const DEFAULT_TIMEOUT_MS = 30_000;
const STOP_GRACE_MS = 1000;

export interface SupervisionOptions {
  label: string;
  timeoutMs?: number;
  /** With this, a new process must first answer an empty request, and its start is not held against a case. */
  startTimeoutMs?: number;
  env?(): NodeJS.ProcessEnv;
}

export interface Question {
  request: Omit<ParseRequest, "id">;
  /** What is known of the attempt before the parser answers. */
  attempt: Omit<Attempt, "reply">;
}

const EMPTY_REQUEST = {
  format: "",
  output: "",
  chunks: [],
  stream: false,
  tools: [],
  thinking_open: false,
  cut_off: false,
};

function readAnswer(answer: JsonObject | string, { request, attempt }: Question): Attempt {
  const failed = (message: string): Attempt => ({
    ...attempt,
    reply: null,
    failure: { kind: "parser", message },
  });
  if (typeof answer === "string") return failed(`it ${answer}`);
  if (answer.error) return failed(asString(answer.error) || "it gave an error");
  if (!isObject(answer.message) && !Array.isArray(answer.deltas))
    return failed("its answer has neither message nor deltas");
  const reply = assembleDeltas(answer.message, asArray(answer.deltas));
  // A parser sees only text. Why the output ended is for whoever drives it to say.
  reply.finishReason = request.cut_off ? "length" : reply.calls.length > 0 ? "tool_calls" : "stop";
  return { ...attempt, reply };
}

export class SupervisedParser {
  /** What it answered to the empty request with which it was started. */
  firstAnswer: JsonObject | undefined;
  #process: ParserProcess | undefined;
  #nextId = 1;
  #knownToStart = false;
  #cannotStart: ConformError | undefined;

  constructor(
    readonly command: ParserCommand,
    readonly options: SupervisionOptions,
  ) {}

  /** Waits until a new process answers. Resolves with what happened instead, if it does not. */
  async start(): Promise<string | undefined> {
    const started = this.#spawn();
    this.#process = started;
    const answer = await started.ask(
      { id: 0, ...EMPTY_REQUEST },
      this.options.startTimeoutMs ?? DEFAULT_TIMEOUT_MS,
    );
    if (typeof answer !== "string") {
      this.firstAnswer = answer;
      return undefined;
    }
    await started.stop(0);
    return answer;
  }

  /** A parser that skips the first question skips the case. It may skip the others, and still be judged. */
  async attempt(questions: Question[]): Promise<Attempt[] | { skipped: string }> {
    const attempts: Attempt[] = [];
    for (const question of questions) {
      const answer = await this.#ask({ id: this.#nextId++, ...question.request });
      if (isObject(answer) && answer.skip)
        return attempts.length > 0
          ? attempts
          : { skipped: asString(answer.skip) || "The parser does not read this format." };
      attempts.push(readAnswer(answer, question));
      if (typeof answer === "string") break;
    }
    return attempts;
  }

  async stop(): Promise<void> {
    await this.#process?.stop(STOP_GRACE_MS);
  }

  #spawn(): ParserProcess {
    return new ParserProcess(this.command, this.options.env?.());
  }

  async #ask(request: ParseRequest): Promise<JsonObject | string> {
    if (this.#cannotStart) throw this.#cannotStart;
    const { label, timeoutMs = DEFAULT_TIMEOUT_MS, startTimeoutMs } = this.options;
    if (!this.#process?.running && startTimeoutMs !== undefined) {
      const how = await this.start();
      if (how !== undefined) throw new ConformError(`the parser ${label} ${how}`);
    }
    if (!this.#process?.running) this.#process = this.#spawn();
    const answer = await this.#process.ask(request, timeoutMs);
    if (typeof answer === "string") {
      const died = !this.#process.running;
      await this.#process.stop(0);
      if (died && !this.#knownToStart) await this.#checkStart(timeoutMs);
    }
    this.#knownToStart = true;
    return answer;
  }

  /** A parser that also fails with no input at all has not failed this case: it is set up wrongly. */
  async #checkStart(timeoutMs: number): Promise<void> {
    const { code, how } = await this.#spawn().stop(timeoutMs);
    if (!code) return;
    this.#cannotStart = new ConformError(`the parser ${this.options.label} ${how}`);
    throw this.#cannotStart;
  }
}
