// Judging runs in a process of its own, which follows the recording file. It may lag, hang or crash,
// and traffic goes on.
import { type ChildProcess, fork } from "node:child_process";
import type { TrafficSummary } from "../report/traffic-summary.js";
import { describeError } from "../util/errors.js";
import { warn } from "./output.js";

/** How long a stopping recorder lets judging catch up. llama-swap allows ten seconds for all of stopping. */
const CATCH_UP_MS = 7000;

export interface JudgeSettings {
  file: string;
  formats?: readonly string[];
  rule?: readonly string[];
  config?: string;
  repair?: boolean;
  redact?: boolean;
}

export interface Tally {
  judged: number;
  failures: number;
  summary?: TrafficSummary;
}

export class JudgeProcess {
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #tally: Tally = { judged: 0, failures: 0 };
  #finishing = false;

  constructor(settings: JudgeSettings) {
    this.#child = fork(new URL("./judge-main.js", import.meta.url), [JSON.stringify(settings)], {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    this.#child.on("message", (tally: Tally) => {
      this.#tally = tally;
    });
    this.#ended = new Promise<string>((resolve) =>
      this.#child
        .on("close", (code, signal) => resolve(`it ended with ${signal ?? `code ${code}`}`))
        .on("error", (error) => resolve(describeError(error))),
    ).then((cause) => {
      // Ctrl-C reaches it too, and ends it if it is still starting.
      if (!this.#finishing && this.#child.signalCode !== "SIGINT")
        warn(`judging has stopped: ${cause}. Recording goes on`);
    });
  }

  /** Call it once the file is complete. */
  async finish(recorded: number): Promise<Tally> {
    this.#finishing = true;
    if (this.#child.connected) this.#child.send("finish");
    const timer = setTimeout(
      () => this.#child.kill("SIGKILL"),
      recorded > this.#tally.judged ? CATCH_UP_MS : 0,
    );
    await this.#ended;
    clearTimeout(timer);
    return this.#tally;
  }
}
