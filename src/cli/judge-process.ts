// Judging runs in a process of its own, which follows the recording file or is sent each exchange. It may lag, hang or crash,
// and traffic goes on.
import { type ChildProcess, fork } from "node:child_process";
import type { Exchange } from "../core/exchange.js";
import type { TrafficSummary } from "../report/traffic-summary.js";
import { describeError } from "../util/errors.js";
import { isBacklogFull, isTooLargeToJudge, UnjudgedLines } from "./judge-limits.js";
import { print, warn } from "./output.js";

/** How long a stopping recorder lets judging catch up. llama-swap allows ten seconds for all of stopping. */
const CATCH_UP_MS = 7000;

export interface JudgeSettings {
  /** Without one, it judges the exchanges that it is sent. */
  file?: string;
  /** It prints only faults and changes, and keeps no summary. */
  onlyNews?: boolean;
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
  /** The size of each request that was sent and is not judged yet. */
  readonly #backlog: number[] = [];
  readonly #unjudged: UnjudgedLines;

  constructor(settings: JudgeSettings) {
    this.#unjudged = new UnjudgedLines(!settings.onlyNews);
    this.#child = fork(new URL("./judge-main.js", import.meta.url), [JSON.stringify(settings)], {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
      serialization: "advanced",
    });
    this.#child.on("message", (tally: Tally) => {
      this.#backlog.shift();
      this.#tally = tally;
    });
    this.#ended = new Promise<string>((resolve) =>
      this.#child
        .on("close", (code, signal) => resolve(`it ended with ${signal ?? `code ${code}`}`))
        .on("error", (error) => resolve(describeError(error))),
    ).then((cause) => {
      // Ctrl-C reaches it too, and ends it if it is still starting.
      if (!this.#finishing && this.#child.signalCode !== "SIGINT")
        warn(`judging has stopped: ${cause}. Traffic goes on`);
    });
  }

  judge(exchange: Exchange): void {
    if (this.#child.connected && !isTooLargeToJudge(exchange) && !isBacklogFull(this.#backlog)) {
      this.#backlog.push(exchange.request.body.length);
      this.#child.send(exchange, () => {});
      return;
    }
    const lines = this.#unjudged.describe(exchange);
    if (lines) print(lines);
  }

  /** Call it once the file is complete. */
  async finish(recorded = this.#tally.judged + this.#backlog.length): Promise<Tally> {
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
