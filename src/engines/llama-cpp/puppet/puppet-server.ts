// One running llama-server with one puppet in it.

import { puppetModel } from "../../../puppet/model.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import type { Launcher, Slot } from "../../pool.js";
import { llamaFlags } from "../flags.js";
import { TOKEN_LOG_ARGS } from "../server/process.js";
import type { Binary } from "./binary.js";
import { OwnServer } from "./own-server.js";

export type PuppetServer = OwnServer & { binary: Binary; plan: PuppetPlan; vocabulary: Vocabulary };

export type ServerSlot = Slot<PuppetPlan, PuppetServer>;

export function puppetArgs(
  { tuning, hasJinjaByDefault }: Binary,
  { context, serverArgs }: PuppetPlan,
): string[] {
  const args = ["--jinja", "-c", String(context), "-np", "1", ...tuning, ...serverArgs];
  if (hasJinjaByDefault || !llamaFlags.has(args, "--no-jinja")) return args;
  // An older build has no --no-jinja. Leaving --jinja out says the same.
  return llamaFlags.edit(args, ["--jinja", "--no-jinja"]);
}

export const launchPuppets = (binary: Binary, timeoutMs: number): Launcher<PuppetPlan, PuppetServer> => ({
  async start(plan, signal) {
    const vocabulary = new Vocabulary(plan.vocabulary);
    const gguf = puppetModel(vocabulary, plan.lag, plan.template);
    const args = [...puppetArgs(binary, plan), ...TOKEN_LOG_ARGS];
    const server = await OwnServer.start(binary, { gguf, args, timeoutMs }, signal);
    return Object.assign(server, { binary, plan, vocabulary });
  },
});
