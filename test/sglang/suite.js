// The tests that run on captured replies in CI, and on a real SGLang in the python tier.
import { describe, expect, it } from "vitest";
import { program } from "../support/captured-replies.js";
import { noteCase } from "../support/cases.js";
import { inRepo, results } from "../support/cli.js";
import { itRunsTheWorkflows, withCases } from "../support/engine-workflows.js";

export const CAPTURED = inRepo("test/sglang/captured.jsonl");

/** A Python whose adapter is the server at `url`. */
export const standIn = (url) => program(process.execPath, inRepo("test/sglang/stand-in.js"), url);

/** `findUrl` gives the address of a server that answers as the adapter does, once the tests run. */
export function describeSglang(findUrl) {
  describe("--sglang PYTHON", () => {
    itRunsTheWorkflows({
      engine: "sglang",
      identity: { name: "SGLang", version: "1.0.1" },
      modes: ["whole", "chunked"],
      findProgram: () => standIn(findUrl()),
    });

    it("reads thinking, and Harmony's call with its end token, and skips what its parsers are not for", async () => {
      const ids = [
        "qwen3-coder/reasoned-call",
        "harmony/reasoned-call",
        "deepseek-r1/later-turn-call",
        "mistral/call-id",
      ];
      const run = await results([
        ...ids.map((id) => inRepo("cases", `${id}.yaml`)),
        "--sglang",
        standIn(findUrl()),
      ]);
      expect(run.results.map(({ status, reason }) => reason ?? status)).toEqual([
        "pass",
        "pass",
        "SGLang's parser for deepseek-r1 is for models that begin every turn with thinking.",
        "SGLang's parser for mistral is not for the layout with [CALL_ID].",
      ]);
    });

    it("checks nothing with a parser that it lacks, and says so", async () => {
      const cwd = withCases({ "own.json": noteCase("a") });
      const run = await results(
        ["own.json", "--sglang", standIn(findUrl()), "--", "--tool-call-parser", "nonesuch"],
        { cwd },
      );
      expect([run.code, run.results[0].reason]).toEqual([
        2,
        "This SGLang has no tool parser named nonesuch.",
      ]);
    });
  });
}
