import type { Reading } from "../core/reading.js";
import type { Format } from "../formats/format.js";

/** What a correct server would make of a case. */
export interface Opinion {
  format?: Format;
  thinkingOpen: boolean;
  reading?: Reading;
  /** That reading is what the case expects. */
  bearsOutExpect: boolean;
  /** All that is wrong with the case itself, or on which correct servers may differ: for each, a key and its words. */
  doubts: Map<string, string>;
}
