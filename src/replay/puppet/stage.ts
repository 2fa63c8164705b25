// One running llama-server with one puppet in it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LlamaClient } from "../../llama/client.js";
import { freePort, ServerProcess, TOKEN_LOG_ARGS } from "../../llama/process.js";
import { explaining } from "../../model/errors.js";
import { puppetModel } from "./model.js";
import { Vocabulary, type VocabularySpec } from "./vocabulary.js";

const START_TIMEOUT_MS = 60_000;
const CRASH_WAIT_MS = 1000;

/** Each flag, with the text by which a build's help shows that it takes it in this form. */
const OPTIONAL_FLAGS: [inHelp: string, ...args: string[]][] = [
  ["--flash-attn [on|off", "-fa", "off"],
  ["--no-warmup", "--no-warmup"],
  ["--cache-ram", "--cache-ram", "0"],
  ["--fit [on|off", "--fit", "off"],
  ["--device", "--device", "none"],
  ["--threads-http", "--threads-http", "2"],
];

export interface Binary {
  path: string;
  help: string;
  /** The longest silence to wait through, before the server counts as hung. */
  timeoutMs: number;
}

export interface StagePlan {
  template: string;
  serverArgs: readonly string[];
  vocabulary: VocabularySpec;
  lag: number;
  context: number;
}

const folders = new Set<string>();
const removeFolder = (folder: string): void => {
  rmSync(folder, { recursive: true, force: true });
  folders.delete(folder);
};
process.on("exit", () => folders.forEach(removeFolder));

/** The user's own settings for a real model, such as a key or a draft model, must not reach the puppet. */
function puppetEnv(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("LLAMA_"));
  return { ...Object.fromEntries(kept), GGML_NO_BACKTRACE: "1" };
}

export class Stage {
  readonly client: LlamaClient;

  private constructor(
    readonly plan: StagePlan,
    readonly vocabulary: Vocabulary,
    readonly server: ServerProcess,
    readonly folder: string,
    timeoutMs: number,
  ) {
    this.client = new LlamaClient(server.url, { timeoutMs });
  }

  static async start({ path, help, timeoutMs }: Binary, plan: StagePlan): Promise<Stage> {
    const vocabulary = new Vocabulary(plan.vocabulary);
    const port = await freePort();
    const folder = explaining("cannot make a temporary folder", () =>
      mkdtempSync(join(tmpdir(), "conform-puppet-")),
    );
    folders.add(folder);
    const model = join(folder, "puppet.gguf");
    explaining(`cannot write ${model}`, () =>
      writeFileSync(model, puppetModel(vocabulary, plan.lag, plan.template)),
    );
    const command = [
      ...[path, "-m", model, "--jinja", "--host", "127.0.0.1", "--port", String(port)],
      ...["-c", String(plan.context), "-np", "1", "-t", "1"],
      ...OPTIONAL_FLAGS.flatMap(([inHelp, ...args]) => (help.includes(inHelp) ? args : [])),
      ...TOKEN_LOG_ARGS,
      ...plan.serverArgs,
    ];
    const server = new ServerProcess(command, new URL(`http://127.0.0.1:${port}`), puppetEnv());
    await server.ready(START_TIMEOUT_MS).catch((error) => {
      removeFolder(folder);
      throw error;
    });
    return new Stage(plan, vocabulary, server, folder, timeoutMs);
  }

  /** After a lost connection: ends the server if it hangs, and says what became of it. */
  async explainLoss(cause: string): Promise<string> {
    const how = await Promise.race([this.server.exited, sleep(CRASH_WAIT_MS, undefined, { ref: false })]);
    await this.stop();
    return how ? `it ${how}: ${this.server.lastWords()}` : cause;
  }

  async stop(): Promise<void> {
    await this.server.stop("SIGKILL");
    removeFolder(this.folder);
  }
}
