export const GET_RAW_OUTPUT =
  "The raw output would settle whose fault it is. Record with `conform record -- llama-server ...`, or add --server-log FILE.";

export const TRY_OTHER_BUILDS =
  "Compare builds on this output: `conform PATH --llama-server OLD --llama-server NEW`.";
