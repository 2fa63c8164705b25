// The user's llama-server, or a command that wraps one.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import type { EngineIdentity } from "../../../core/result.js";
import { ConformError } from "../../../util/errors.js";
import { clip, wordsOfCommand } from "../../../util/text.js";
import { fetchHelp, fetchOutput, freePort } from "../../server-process.js";
import { readLlamaIdentity } from "./identity.js";

/** Each flag, with the text by which a build's help shows that it takes it in this form. */
const OPTIONAL_FLAGS: [inHelp: string, ...args: string[]][] = [
  ["--flash-attn [on|off", "-fa", "off"],
  ["--no-warmup", "--no-warmup"],
  ["--cache-ram", "--cache-ram", "0"],
  ["--fit [on|off", "--fit", "off"],
  ["--cache-type-k", "-ctk", "f32", "-ctv", "f32"],
  ["--ubatch-size", "-ub", "128"],
  ["--device", "--device", "none"],
  ["--threads-http", "--threads-http", "2"],
];

export class Binary {
  /** The flags that make a puppet fast, as far as this build has them. */
  tuning: string[] = [];
  /** Known once it has been checked. */
  help = "";
  readonly #words: string[];
  #checked: Promise<void> | undefined;
  #identity: Promise<EngineIdentity> | undefined;

  constructor(readonly name: string) {
    this.#words = existsSync(name) ? [name] : wordsOfCommand(name);
  }

  /** A wrapper such as `docker run` must be given the chance to end what it started. */
  get stopSignal(): NodeJS.Signals {
    return this.#words.length > 1 ? "SIGTERM" : "SIGKILL";
  }

  /** A container has to be told the port to publish and the folder to mount, and may need its own `--host`. */
  command(port: number, folder: string): string[] {
    const words = this.#words.map((word) =>
      word.replace(/\$?\{(PORT|DIR)\}/g, (_, name) => (name === "PORT" ? String(port) : folder)),
    );
    return words.includes("--host") ? words : [...words, "--host", "127.0.0.1"];
  }

  check(): Promise<void> {
    this.#checked ??= this.#readHelp();
    return this.#checked;
  }

  get hasJinjaByDefault(): boolean {
    return this.help.includes("--no-jinja");
  }

  get defaultPort(): string | undefined {
    return /^--port [^(]*\(default: (\d+)/m.exec(this.help)?.[1];
  }

  hasFlag(flag: string): boolean {
    return new RegExp(`${flag}(?![\\w-])`).test(this.help);
  }

  identify(): Promise<EngineIdentity> {
    this.#identity ??= this.fetchVersion().then(readLlamaIdentity);
    return this.#identity;
  }

  async fetchVersion(env = process.env): Promise<string> {
    return fetchOutput([...(await this.#briefCommand()), "--version"], env);
  }

  async #briefCommand(): Promise<string[]> {
    return this.#words.length > 1 ? this.command(await freePort(), tmpdir()) : this.#words;
  }

  async #readHelp(): Promise<void> {
    const help = await fetchHelp(await this.#briefCommand());
    this.help = help;
    if (!help.includes("--jinja")) {
      const said = clip(help.trim().split("\n")[0] ?? "", 200);
      throw new ConformError(
        `${this.name} does not run as a llama-server with --jinja${said && `. Its --help says: ${said}`}`,
      );
    }
    const optional = OPTIONAL_FLAGS.flatMap(([inHelp, ...args]) => (help.includes(inHelp) ? args : []));
    this.tuning = ["-t", "1", ...optional];
  }
}
