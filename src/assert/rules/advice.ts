export const GET_RAW_OUTPUT =
  "The raw output would settle whose fault it is. Record with conform record -- llama-server ARGS, or add --server-log FILE.";

export const MINIMIZE_AND_BISECT =
  "conform minimize shrinks this failure, and conform bisect finds the first build that has it.";

export const RAISE_LIMIT = "A token limit cut the output short. Raise max_tokens or the context size.";

export const CHECK_MODEL =
  "The model did not write this as it should. Check that the template is the model's own.";

export const REPORT_TO_SERVER =
  "This breaks the API itself. Upgrade the server, or report it with this exchange.";
