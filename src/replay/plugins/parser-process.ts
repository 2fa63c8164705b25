import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describeError } from "../../util/errors.js";
import { asObject, type JsonObject, stringifyJson, tryParseJson } from "../../util/json.js";
import { signalTree, spawnTree } from "../../util/process-tree.js";
import { clip } from "../../util/text.js";
import type { ParseRequest } from "./protocol.js";

/** A line for the system's shell, or a program and its arguments. */
export type ParserCommand = string | [program: string, ...args: string[]];

/** One long-lived process that answers JSON lines. It does not outlive this one. */
export class ParserProcess {
  /** Resolves with its exit code, and with how it ended in words. */
  readonly ended: Promise<{ code: number | null; how: string }>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines;
  #stderr = "";

  constructor(command: ParserCommand, env = process.env) {
    this.#child = spawnTree(command, env, "pipe") as ChildProcessWithoutNullStreams;
    this.#child.stdin.on("error", () => {});
    this.#child.stderr.on("data", (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-4000);
    });
    this.#lines = createInterface({ input: this.#child.stdout });
    this.ended = once(this.#child, "close")
      .then(([code, signal]) => ({
        code,
        how: `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${this.#lastWords()}`,
      }))
      .catch((error) => ({ code: null, how: `could not be started: ${describeError(error)}` }));
  }

  /** The answer, or what happened in its place. Lines that answer nothing, such as a banner, are skipped. */
  ask(request: ParseRequest, timeoutMs: number): Promise<JsonObject | string> {
    return new Promise((resolve) => {
      const settle = (outcome: JsonObject | string): void => {
        clearTimeout(timer);
        this.#lines.off("line", onLine);
        this.#child.off("close", onClose).off("error", onClose);
        resolve(outcome);
      };
      const onLine = (line: string): void => {
        const answer = asObject(tryParseJson(line));
        if (answer.id === request.id) settle(answer);
      };
      const onClose = (): void => void this.ended.then(({ how }) => settle(how));
      const timer = setTimeout(settle, timeoutMs, `gave no answer in ${timeoutMs / 1000} s`);
      this.#lines.on("line", onLine);
      this.#child.on("close", onClose).on("error", onClose);
      this.#child.stdin.write(`${stringifyJson(request)}\n`);
    });
  }

  get running(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** Ends its input, and kills it if it has not left after the time. */
  async stop(graceMs: number): Promise<{ code: number | null; how: string }> {
    this.#child.stdin.end();
    const timer = setTimeout(this.kill, graceMs);
    return this.ended.finally(() => clearTimeout(timer));
  }

  readonly kill = (): void => signalTree(this.#child, "SIGKILL");

  #lastWords(): string {
    const lines = this.#stderr.trim().split("\n");
    const line = lines.findLast((each) => /^\S*(?:Error|Exception)\b/.test(each)) ?? lines.at(-1);
    return line ? `: ${clip(line.trim(), 300)}` : "";
  }
}
