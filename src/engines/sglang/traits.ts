import type { EngineTraits } from "../../core/engine-traits.js";
import { genericTraits } from "../generic.js";

/** Only its parsers are run, so it has no errors or remedies of its own. */
export const sglangTraits: EngineTraits = {
  ...genericTraits,
  id: "sglang",
  title: "SGLang",
  parsingFacts: (args, request) => ({
    ...genericTraits.parsingFacts(undefined, request),
    keepsReasoningInContent: args && !args.includes("--reasoning-parser"),
  }),
};
