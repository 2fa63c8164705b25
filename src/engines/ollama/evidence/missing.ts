// Why an exchange with Ollama has no raw output, and what would get it.
import type { Api } from "../../../core/request.js";
import type { Transfer } from "../../../util/wire.js";
import { showsEvidence } from "../rendering.js";

const LOG_GAPS = {
  "no-log": "",
  overlap: "another request ran at the same time, and Ollama's log does not tell them apart",
  "not-logged": "Ollama's log shows no single run of a model for it",
  "no-parser": "Ollama logs it only for models with a built-in parser",
};

export type LogGap = keyof typeof LOG_GAPS;

const USE_THE_LOG = "Record with conform record -- ollama serve";

export function explainMissingOutput(api: Api, transfer?: Transfer, gap: LogGap = "no-log"): string {
  const canBeListed = showsEvidence(api) && (transfer === undefined || transfer.response?.status === 200);
  if (gap !== "no-log")
    return LOG_GAPS[gap] + (canBeListed ? ". --ask-raw gets it from the reply instead" : "");
  if (canBeListed) return `Ollama's reply has it only on request. ${USE_THE_LOG}, or with --ask-raw`;
  return `only Ollama's log shows it for ${showsEvidence(api) ? "a request that fails" : "this API"}. ${USE_THE_LOG}`;
}
