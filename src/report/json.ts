import { stringifyJson } from "../model/json.js";
import { RESULTS_VERSION } from "../model/result.js";
import { OutputFile } from "./output-file.js";
import type { Reporter } from "./reporter.js";

export function jsonReporter(path: string): Reporter {
  const file = new OutputFile(path);
  let separator = "";
  file.write(`{"version":${RESULTS_VERSION},"results":[`);
  return {
    add(result) {
      file.write(`${separator}\n${stringifyJson(result)}`);
      separator = ",";
    },
    finish() {
      file.write("\n]}\n");
      file.finish();
    },
  };
}
