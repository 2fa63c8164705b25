// What conform and someone else's parser say to each other, one JSON line each way. docs/reference/plug-ins.md is its manual.
import type { Json, JsonObject } from "../../util/json.js";

export interface ParseRequest {
  id: number;
  format: string;
  output: string;
  /** The same text in pieces. One piece when `stream` is false. */
  chunks: string[];
  stream: boolean;
  /** As in an OpenAI request. */
  tools: Json[];
  thinking_open: boolean;
  /** A token limit ended the output. */
  cut_off: boolean;
  /** Only for an adapter that conform ships: which of the engine's parsers to use, and how. */
  settings?: JsonObject;
}
