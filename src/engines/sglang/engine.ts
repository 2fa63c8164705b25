// SGLang, of which only the parsers are run.

import { defineEngine } from "../generic.js";
import { sortReplayFlags } from "../parser-flags.js";
import { proposeContextFlag } from "../places.js";
import { runningSglang } from "./running.js";
import { sglangTraits } from "./traits.js";

export const sglangEngine = defineEngine({
  traits: sglangTraits,
  running: runningSglang,
  loadPlaces: async () => ({ propose: proposeContextFlag("--context-length") }),
  loadPrograms: async () => (await import("./set-up/program.js")).sglangSupport,
  replay: {
    option: "sglang",
    flag: "sglang",
    takes: "a Python interpreter",
    placeholder: "PYTHON",
    help: "Replay raw output on the parsers of the SGLang that this Python has",
    runs: "SGLang's parsers",
    bundleFiles: ["sglang_adapter.py", "requests.jsonl"],
    onlyParses: true,
    sortFlags: sortReplayFlags,
    load: async () => (await import("./puppet/target.js")).createSglangTarget,
  },
});
