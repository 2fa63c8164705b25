// SGLang, of which only the parsers are run.
import { sortEngineFlags } from "../../replay/targets/engine-flags.js";
import { defineEngine } from "../generic.js";
import { sglangTraits } from "./traits.js";

export const sglangEngine = defineEngine({
  traits: sglangTraits,
  replay: {
    option: "sglang",
    flag: "sglang",
    takes: "a Python interpreter",
    placeholder: "PYTHON",
    help: "Replay raw output on the parsers of the SGLang that this Python has",
    sortFlags: (args) => sortEngineFlags(args),
    load: async () => (await import("../../replay/targets/sglang.js")).createSglangTarget,
  },
});
