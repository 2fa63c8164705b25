// One running llama-server with one puppet in it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { puppetModel } from "../../../puppet/model.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import { explaining } from "../../../util/errors.js";
import { LlamaClient } from "../server/client.js";
import { freePort, ServerProcess, TOKEN_LOG_ARGS } from "../server/process.js";
import { hasFlag, withoutSwitch } from "../server-args.js";
import type { Binary } from "./binary.js";

const START_TIMEOUT_MS = 60_000;
const CRASH_WAIT_MS = 1000;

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

export function puppetArgs(
  { tuning, hasJinjaByDefault }: Binary,
  { context, serverArgs }: PuppetPlan,
): string[] {
  const args = ["--jinja", "-c", String(context), "-np", "1", "-t", "1", ...tuning, ...serverArgs];
  if (hasJinjaByDefault || !hasFlag(args, "--no-jinja")) return args;
  // An older build has no --no-jinja. Leaving --jinja out says the same.
  return withoutSwitch(withoutSwitch(args, "--jinja"), "--no-jinja");
}

export class PuppetServer {
  readonly client: LlamaClient;

  private constructor(
    readonly plan: PuppetPlan,
    readonly vocabulary: Vocabulary,
    readonly serverProcess: ServerProcess,
    readonly folder: string,
    readonly binary: Binary,
  ) {
    this.client = new LlamaClient(serverProcess.url, { timeoutMs: binary.timeoutMs });
  }

  static async start(binary: Binary, plan: PuppetPlan): Promise<PuppetServer> {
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
    const serverProcess = new ServerProcess(command, new URL(`http://127.0.0.1:${port}`), puppetEnv());
    await serverProcess.ready(START_TIMEOUT_MS).catch((error) => {
      removeFolder(folder);
      throw error;
    });
    return new PuppetServer(plan, vocabulary, serverProcess, folder, binary);
  }

  /** After a lost connection: ends the server if it hangs, and says how it died, if it did. */
  async explainLoss(): Promise<string | undefined> {
    const how = await Promise.race([
      this.serverProcess.exited,
      sleep(CRASH_WAIT_MS, undefined, { ref: false }),
    ]);
    await this.stop();
    return how && `it ${how}: ${this.serverProcess.lastWords()}`;
  }

  async stop(): Promise<void> {
    await this.serverProcess.stop(this.binary.stopSignal);
    removeFolder(this.folder);
  }
}
