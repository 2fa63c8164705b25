import type { Trial } from "../trial.js";

const GET_RAW_OUTPUT =
  "The raw output would settle whose fault it is. Record with conform record -- llama-server ARGS, or add --server-log FILE.";

export const MINIMIZE_AND_BISECT =
  "conform minimize shrinks this failure, and conform bisect finds the first build that has it.";

export const RAISE_LIMIT = "A token limit cut the output short. Raise max_tokens or the context size.";

export const CHECK_MODEL =
  "The model did not write this as it should. Check that the template is the model's own.";

export const REPORT_TO_SERVER =
  "This breaks the API itself. Upgrade the server, or report it with this exchange.";

const FORMAT_IN_DOUBT =
  "The format was only guessed from the template, and does not fit this output. Compare the raw output with the reply, or declare the format with --formats.";

/** What would settle a blame that the evidence leaves open. */
export function howToSettle({ attempt, formatInDoubt }: Trial): string {
  if (formatInDoubt) return FORMAT_IN_DOUBT;
  return attempt.raw === undefined ? GET_RAW_OUTPUT : "Compare the raw output with the reply.";
}
