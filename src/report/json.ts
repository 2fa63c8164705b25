import { RESULTS_VERSION, type Shard } from "../core/result.js";
import { stringifyJson } from "../util/json.js";
import { openReport } from "./output-file.js";
import type { Reporter } from "./reporter.js";
import { TrafficTally } from "./traffic-summary.js";

/** Characters. `merge` reads a file whole, so the passes must not swell it beyond what a string can hold. */
const SHARD_DETAIL_OF_PASSES = 100e6;

export function jsonReporter(path: string, shard?: Shard): Reporter {
  const file = openReport(path);
  const traffic = new TrafficTally();
  let separator = "";
  let roomForPasses = shard ? SHARD_DETAIL_OF_PASSES : 0;
  return {
    discard: () => file.discard(),
    start(targets) {
      file.write(`${stringifyJson({ version: RESULTS_VERSION, targets, shard }).slice(0, -1)},"results":[`);
    },
    add(result) {
      traffic.add(result);
      // Requests repeat their whole history, so a pass keeps its own only where a report is still to be made of it.
      const failed = result.status === "fail" || result.status === "blocked";
      const text = stringifyJson(failed || roomForPasses > 0 ? result : { ...result, detail: undefined });
      if (!failed) roomForPasses -= text.length;
      file.write(`${separator}\n${text}`);
      separator = ",";
    },
    finish() {
      const { summary } = traffic;
      file.write(`\n]${summary ? `,\n"summary":${stringifyJson(summary)}` : ""}}\n`);
      file.finish();
    },
  };
}
