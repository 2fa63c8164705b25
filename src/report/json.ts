import { type Column, RESULTS_VERSION, type Shard } from "../core/result.js";
import { stringifyJson } from "../util/json.js";
import { OutputFile } from "./output-file.js";
import type { Reporter } from "./reporter.js";
import { TrafficTally } from "./traffic-summary.js";

export function jsonReporter(path: string, columns: readonly Column[], shard?: Shard): Reporter {
  const file = new OutputFile(path);
  const traffic = new TrafficTally();
  let separator = "";
  file.write(
    `${stringifyJson({ version: RESULTS_VERSION, targets: columns, shard }).slice(0, -1)},"results":[`,
  );
  return {
    discard: () => file.discard(),
    add(result) {
      traffic.add(result);
      // Requests repeat their whole history, so only results that someone will look into keep theirs.
      const detail = result.status === "fail" || result.status === "blocked" ? result.detail : undefined;
      file.write(`${separator}\n${stringifyJson({ ...result, detail })}`);
      separator = ",";
    },
    finish() {
      const { summary } = traffic;
      file.write(`\n]${summary ? `,\n"summary":${stringifyJson(summary)}` : ""}}\n`);
      file.finish();
    },
  };
}
