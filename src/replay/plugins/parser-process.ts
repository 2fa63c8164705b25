import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { causeOf } from "../../model/errors.js";
import { asObject, type JsonObject, stringifyJson, tryParseJson } from "../../model/json.js";
import { clip } from "../../model/text.js";
import type { ParseRequest } from "./protocol.js";

/** A line for the system's shell, or a program and its arguments. */
export type ParserCommand = string | [program: string, ...args: string[]];

const HAS_GROUPS = process.platform !== "win32";

/** One long-lived process that answers JSON lines. It does not outlive this one. */
export class ParserProcess {
  /** Resolves with its exit code, and with how it ended in words. */
  readonly ended: Promise<{ code: number | null; how: string }>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines;
  #stderr = "";

  constructor(command: ParserCommand) {
    // In a group of its own, what the shell starts can be ended along with it.
    const options = { detached: HAS_GROUPS, shell: typeof command === "string" };
    const [program = "", ...args] = [command].flat();
    this.#child = spawn(program, args, options);
    this.#child.stdin.on("error", () => {});
    this.#child.stderr.on("data", (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-4000);
    });
    this.#lines = createInterface({ input: this.#child.stdout });
    process.on("exit", this.kill);
    this.ended = once(this.#child, "close")
      .then(([code, signal]) => ({
        code,
        how: `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${this.#lastWords()}`,
      }))
      .catch((error) => ({ code: null, how: `could not be started: ${causeOf(error)}` }))
      .finally(() => process.off("exit", this.kill));
  }

  /** The answer, or what happened in its place. Lines that answer nothing, such as a banner, are passed over. */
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

  readonly kill = (): void => {
    const { pid } = this.#child;
    try {
      if (pid !== undefined) process.kill(HAS_GROUPS ? -pid : pid, "SIGKILL");
    } catch {
      // It has left already.
    }
  };

  #lastWords(): string {
    const lines = this.#stderr.trim().split("\n");
    const line = lines.findLast((each) => /^\S*(?:Error|Exception)\b/.test(each)) ?? lines.at(-1);
    return line ? `: ${clip(line.trim(), 300)}` : "";
  }
}
