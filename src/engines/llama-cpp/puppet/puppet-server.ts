// One running llama-server with one puppet in it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { puppetModel } from "../../../puppet/model.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../../puppet/temporary-folder.js";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import { explaining } from "../../../util/errors.js";
import type { Slot } from "../../pool.js";
import { freePort } from "../../server-process.js";
import { llamaFlags } from "../flags.js";
import { LlamaClient } from "../server/client.js";
import { withoutUserSettings } from "../server/environment.js";
import { LlamaProcess, TOKEN_LOG_ARGS } from "../server/process.js";
import type { Binary } from "./binary.js";

const START_TIMEOUT_MS = 60_000;
const CRASH_WAIT_MS = 1000;

export type ServerSlot = Slot<PuppetPlan, PuppetServer>;

/** Whatever -t says, a build's maths libraries start a thread for each core, and these spin while they wait. */
const ONE_THREAD = { OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1", KMP_BLOCKTIME: "0" };

export function puppetArgs(
  { tuning, hasJinjaByDefault }: Binary,
  { context, serverArgs }: PuppetPlan,
): string[] {
  const args = ["--jinja", "-c", String(context), "-np", "1", "-t", "1", ...tuning, ...serverArgs];
  if (hasJinjaByDefault || !llamaFlags.has(args, "--no-jinja")) return args;
  // An older build has no --no-jinja. Leaving --jinja out says the same.
  return llamaFlags.edit(args, ["--jinja", "--no-jinja"]);
}

export class PuppetServer {
  readonly client: LlamaClient;

  private constructor(
    readonly plan: PuppetPlan,
    readonly vocabulary: Vocabulary,
    readonly serverProcess: LlamaProcess,
    readonly folder: string,
    readonly binary: Binary,
  ) {
    this.client = new LlamaClient(serverProcess.url, { timeoutMs: binary.timeoutMs });
  }

  static async start(binary: Binary, plan: PuppetPlan): Promise<PuppetServer> {
    const vocabulary = new Vocabulary(plan.vocabulary);
    const port = await freePort();
    const folder = makeTemporaryFolder("conform-puppet-");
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
    // The user's own settings for a real model, such as a key or a draft model, must not reach the puppet.
    const env = { ...withoutUserSettings(folder), ...ONE_THREAD };
    const serverProcess = new LlamaProcess(command, new URL(`http://127.0.0.1:${port}`), env);
    await serverProcess.ready(START_TIMEOUT_MS).catch((error) => {
      removeTemporaryFolder(folder);
      throw error;
    });
    return new PuppetServer(plan, vocabulary, serverProcess, folder, binary);
  }

  get alive(): boolean {
    return this.serverProcess.alive;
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
    removeTemporaryFolder(this.folder);
  }
}
