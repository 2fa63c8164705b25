// A real llama-server with the scripted model, behind a recorder in this process.
import { setTimeout as sleep } from "node:timers/promises";
import { record } from "../../dist/index.js";
import { atEnd, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel } from "../support/scripted-model.js";
import { exchangesIn } from "../support/traffic.js";
import { cueFor } from "./sdks.js";

export async function proxiedServer(number, modelOptions, options) {
  const model = scriptedModel({ lag: 128, ...modelOptions });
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
