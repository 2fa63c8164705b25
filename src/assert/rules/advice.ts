export const GET_RAW_OUTPUT =
  "The raw output would settle whose fault it is. Record with conform record -- llama-server ARGS, or add --server-log FILE.";

export const TRY_OTHER_BUILDS = "To compare builds on this output, give --llama-server once for each.";
