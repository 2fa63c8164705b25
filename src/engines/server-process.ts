// The programs of servers, as processes that conform starts.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { ConformError, describeError } from "../util/errors.js";
import { send } from "../util/http.js";
import { STOP_GRACE_MS, signalTree, spawnTree } from "../util/process-tree.js";
import { clip } from "../util/text.js";
import type { Lifetime } from "./engine.js";
import { decodeBytes, LineLog, type ProcessLog } from "./process-log.js";

const HELP_TIMEOUT_MS = 30_000;
export const POLL_TIMEOUT_MS = 2000;

const KEPT_LINES = 40;
const REMEMBERED_PORTS = 256;

/** The text of `--help`. A build's own version number is often wrong, so this is how to tell what it can do. */
export const fetchHelp = (
  command: readonly string[],
  env = process.env,
  signal?: AbortSignal,
): Promise<string> => fetchOutput([...command, "--help"], env, signal);

/** All that a short command prints. One that goes on running is ended, with all that it started. */
export async function fetchOutput(
  command: readonly string[],
  env = process.env,
  signal?: AbortSignal,
): Promise<string> {
  signal?.throwIfAborted();
  const child = spawnTree(command, env);
  const end = (): void => signalTree(child, "SIGKILL");
  const timer = setTimeout(end, HELP_TIMEOUT_MS);
  signal?.addEventListener("abort", end);
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  child.stdout?.on("data", (chunk) => stdout.push(chunk));
  child.stderr?.on("data", (chunk) => stderr.push(chunk));
  try {
    await once(child, "close");
  } catch (error) {
    throw new ConformError(`cannot start ${command[0]}: ${describeError(error)}`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
  }
  return Buffer.concat([...stdout, ...stderr]).toString();
}

/** A server takes its port only a while after it was given it, and until then the system may offer that port again. */
const givenPorts = new LRUCache<number, true>({ max: REMEMBERED_PORTS });

/** A free loopback port: the one asked for, or any that was not given out lately. */
export async function freePort(wanted = 0): Promise<number> {
  const probe = createServer().listen(wanted, "127.0.0.1");
  await once(probe, "listening").catch((error) => {
    throw new ConformError(`cannot start the server on port ${wanted}: ${describeError(error)}`);
  });
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  if (wanted === 0 && givenPorts.has(port)) return freePort();
  givenPorts.set(port, true);
  return port;
}

/** Where a server that we start can listen. */
export const freeAddress = async (): Promise<URL> => new URL(`http://127.0.0.1:${await freePort()}`);

/** A server that we started. It does not outlive this process. */
export class ServerProcess {
  /** Resolves with how it ended, once all of its log has been read. */
  readonly exited: Promise<string>;
  readonly #child: ChildProcess;
  readonly #lastLines: string[] = [];
  alive = true;
  /** What to add if it ends while it starts, and its log names no cause. */
  protected silentEnd: string | undefined;
  stopSignal: NodeJS.Signals = "SIGTERM";

  constructor(
    readonly command: readonly string[],
    readonly url: URL,
    env: NodeJS.ProcessEnv = process.env,
    readonly log: ProcessLog = new LineLog(),
  ) {
    this.#child = spawnTree(command, env);
    this.#child.stdout?.on("data", (chunk) => this.log.write(chunk, "out"));
    this.#child.stderr?.on("data", (chunk) => this.log.write(chunk));
    this.log.on("line", (line) => {
      if (line.trim() && this.#lastLines.push(line) > KEPT_LINES) this.#lastLines.shift();
    });
    this.exited = once(this.#child, "close")
      .then(([code, signal]) => (signal ? `was ended by ${signal}` : `exited with code ${code}`))
      .catch((error) => `could not be started: ${describeError(error)}`)
      .finally(() => {
        this.alive = false;
      });
  }

  #tellingLines(): string[] {
    // An abort writes into the middle of whatever line the log is at.
    const thrown = this.#lastLines.flatMap((line) => /(?:what\(\)|GGML_ASSERT).*/.exec(line) ?? []);
    if (thrown.length > 0) return thrown;
    return this.#lastLines.filter((line) => /error|fail|invalid|couldn't|at line \d+, column/i.test(line));
  }

  /** The lines most likely to say why it stopped. */
  lastWords(): string {
    const telling = this.#tellingLines();
    const lines = telling.length > 0 ? telling.slice(0, 4) : this.#lastLines.slice(-2);
    return lines.map((line) => clip(decodeBytes(line).trim(), 300)).join("\n");
  }

  lifetime(): Lifetime {
    return {
      died: this.exited.then((how) => `${this.command[0]} ${how}:\n${this.lastWords()}`),
      isDead: () => !this.alive,
      close: () => this.stop(),
    };
  }

  protected async answers(): Promise<boolean> {
    const { response } = await send(this.url, "/health", { timeoutMs: POLL_TIMEOUT_MS });
    // Under --api-prefix, even /health asks for the key, once the model has loaded.
    return response?.status === 200 || response?.status === 401;
  }

  /** Waits for as long as loading takes, unless a limit is given. */
  async ready(timeoutMs = Infinity, signal?: AbortSignal): Promise<void> {
    const started = performance.now();
    while (this.alive && !signal?.aborted && performance.now() - started < timeoutMs) {
      if (await this.answers()) return;
      await sleep(Math.min(250, 10 + (performance.now() - started) / 20));
    }
    const hasEnded = !this.alive;
    const how = hasEnded ? await this.exited : "did not become ready";
    await this.stop();
    const isSilent = hasEnded && this.#child.pid !== undefined && this.#tellingLines().length === 0;
    const lines = [this.lastWords(), isSilent && this.silentEnd].filter(Boolean);
    throw new ConformError([`${this.command[0]} ${how}${lines.length > 0 ? ":" : ""}`, ...lines].join("\n"));
  }

  async stop(signal = this.stopSignal): Promise<void> {
    if (!this.alive) return;
    signalTree(this.#child, signal);
    const timer = setTimeout(() => {
      signalTree(this.#child, "SIGKILL");
      // A process that has left the group may still hold the pipes open.
      this.#child.stdout?.destroy();
      this.#child.stderr?.destroy();
    }, STOP_GRACE_MS);
    await this.exited;
    clearTimeout(timer);
  }
}
