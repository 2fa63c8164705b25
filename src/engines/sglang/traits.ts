import type { EngineTraits } from "../../core/engine-traits.js";
import { genericTraits } from "../generic.js";
import { parsingFacts } from "../parser-flags.js";
import { KNOWN_FAULTS } from "./known-faults.js";

/** Only its parsers are run, so it has no errors or remedies of its own. */
export const sglangTraits: EngineTraits = {
  ...genericTraits,
  id: "sglang",
  title: "SGLang",
  knownFaults: KNOWN_FAULTS,
  parsingFacts,
};
