import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ConformError, causeOf } from "../model/errors.js";
import { clip } from "../model/text.js";
import { send } from "./http.js";
import { decodeBytes, LogReader } from "./log.js";

const HELP_TIMEOUT_MS = 30_000;
const STOP_GRACE_MS = 3000;
const KEPT_LINES = 40;

/** The text of `--help`. A build's own version number is often wrong, so this is how to tell what it can do. */
export function helpOf([binary = "", ...args]: readonly string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(binary, [...args, "--help"], { timeout: HELP_TIMEOUT_MS }, (error, stdout, stderr) => {
      if (typeof error?.code === "string")
        reject(new ConformError(`cannot start ${binary}: ${causeOf(error)}`));
      else resolve(stdout + stderr);
    });
  });
}

/** Logs every token. Unlike `--verbose`, it leaves replies as they are. Build 9222's help says 4, wrongly. */
export const TOKEN_LOG_ARGS = ["-lv", "5", "--log-prefix", "--log-timestamps"];

/** A free loopback port: the one asked for, or any. */
export async function freePort(wanted = 0): Promise<number> {
  const probe = createServer().listen(wanted, "127.0.0.1");
  await once(probe, "listening").catch((error) => {
    throw new ConformError(`cannot start the server on port ${wanted}: ${causeOf(error)}`);
  });
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** A llama-server that we started. It does not outlive this process. */
export class ServerProcess {
  readonly log = new LogReader();
  /** Resolves with how it ended, once all of its log has been read. */
  readonly exited: Promise<string>;
  readonly #child: ChildProcess;
  readonly #lastLines: string[] = [];
  alive = true;

  constructor(
    readonly command: readonly string[],
    readonly url: URL,
    env: NodeJS.ProcessEnv = process.env,
  ) {
    const [binary = "", ...args] = command;
    this.#child = spawn(binary, args, { env, stdio: ["ignore", "ignore", "pipe"] });
    running.add(this.#child);
    this.#child.stderr?.on("data", (chunk) => this.log.write(chunk));
    this.log.on("line", (line) => {
      if (line.trim() && this.#lastLines.push(line) > KEPT_LINES) this.#lastLines.shift();
    });
    this.exited = once(this.#child, "close")
      .then(([code, signal]) => (signal ? `was ended by ${signal}` : `exited with code ${code}`))
      .catch((error) => `could not be started: ${causeOf(error)}`)
      .finally(() => {
        this.alive = false;
        running.delete(this.#child);
      });
  }

  /** The lines most likely to say why it stopped. */
  lastWords(): string {
    const telling = this.#lastLines.filter((line) => /error|fail|invalid|couldn't/i.test(line));
    const thrown = this.#lastLines.filter((line) => /what\(\)|GGML_ASSERT/.test(line));
    const lines =
      [thrown, telling, this.#lastLines.slice(-2)].find((found) => found.length > 0)?.slice(0, 4) ?? [];
    return lines.map((line) => clip(decodeBytes(line).trim(), 300)).join("\n");
  }

  /** Waits for as long as loading takes, unless a limit is given. */
  async ready(timeoutMs = Infinity, signal?: AbortSignal): Promise<void> {
    const started = performance.now();
    while (this.alive && !signal?.aborted && performance.now() - started < timeoutMs) {
      const { response } = await send(this.url, "/health", { timeoutMs: 2000 });
      if (response?.status === 200) return;
      await sleep(Math.min(250, 10 + (performance.now() - started) / 20));
    }
    const how = this.alive ? "did not become ready" : await this.exited;
    await this.stop();
    throw new ConformError(`${this.command[0]} ${how}:\n${this.lastWords()}`.replace(/:\n$/, ""));
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.#child.kill(signal);
    const timer = setTimeout(() => {
      this.#child.kill("SIGKILL");
      // A wrapper's own child may still hold the pipe open.
      this.#child.stderr?.destroy();
    }, STOP_GRACE_MS);
    await this.exited;
    clearTimeout(timer);
  }
}
