// One running llama-server with one puppet in it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LlamaClient } from "../../llama/client.js";
import { freePort, ServerProcess, TOKEN_LOG_ARGS } from "../../llama/process.js";
import { explaining } from "../../model/errors.js";
import type { Binary } from "./binary.js";
import { puppetModel } from "./model.js";
import { Vocabulary, type VocabularySpec } from "./vocabulary.js";

const START_TIMEOUT_MS = 60_000;
const CRASH_WAIT_MS = 1000;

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

export function puppetArgs({ tuning }: Binary, { context, serverArgs }: StagePlan): string[] {
  return ["--jinja", "-c", String(context), "-np", "1", "-t", "1", ...tuning, ...serverArgs];
}

export class Stage {
  readonly client: LlamaClient;

  private constructor(
    readonly plan: StagePlan,
    readonly vocabulary: Vocabulary,
    readonly server: ServerProcess,
    readonly folder: string,
    readonly binary: Binary,
  ) {
    this.client = new LlamaClient(server.url, { timeoutMs: binary.timeoutMs });
  }

  static async start(binary: Binary, plan: StagePlan): Promise<Stage> {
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
      ...binary.command(port, folder),
      ...["-m", model, "--port", String(port)],
      ...puppetArgs(binary, plan),
      ...TOKEN_LOG_ARGS,
    ];
    const server = new ServerProcess(command, new URL(`http://127.0.0.1:${port}`), puppetEnv());
    await server.ready(START_TIMEOUT_MS).catch((error) => {
      removeFolder(folder);
      throw error;
    });
    return new Stage(plan, vocabulary, server, folder, binary);
  }

  /** After a lost connection: ends the server if it hangs, and says how it died, if it did. */
  async explainLoss(): Promise<string | undefined> {
    const how = await Promise.race([this.server.exited, sleep(CRASH_WAIT_MS, undefined, { ref: false })]);
    await this.stop();
    return how && `it ${how}: ${this.server.lastWords()}`;
  }

  async stop(): Promise<void> {
    await this.server.stop(this.binary.stopSignal);
    removeFolder(this.folder);
  }
}
