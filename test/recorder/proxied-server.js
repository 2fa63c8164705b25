// A real llama-server with the scripted model, behind a recorder in this process.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { record } from "../../dist/index.js";
import { atEnd, inRepo, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel } from "../support/scripted-model.js";
import { exchangesIn } from "../support/traffic.js";
import { cueFor } from "./sdks.js";

export const STRICT_TEMPLATE = readFileSync(inRepo("test/recorder/strict-thinking.jinja"), "utf8");
export const THOUGHT = "A note will do.";
/** That template's prompt opens a think block. */
export const thinking = (output) => `${THOUGHT}\n</think>\n\n${output}`;

export async function proxiedServer(number, options, modelOptions = { template: STRICT_TEMPLATE }) {
  const model = scriptedModel({ lag: 192, ...modelOptions });
  const out = scratch();
  const traffic = await record({ command: model.command(build(number)), out, ...options });
  atEnd(traffic.stop);
  const { url, upstream } = traffic;

  /** The latest exchanges, once the evidence of each is in the file. */
  async function latest(count = 1) {
    for (;;) {
      const exchanges = (await exchangesIn(out, () => {})).slice(-count);
      if (exchanges.every(({ engine }) => engine)) return exchanges;
      await sleep(50);
    }
  }
  return {
    url,
    direct: upstream.replace(/\/$/, ""),
    out,
    latest,
    tokensIn: model.tokensIn,
    cue: (output, members) => cueFor(model, url, output, members),
  };
}
