import { afterAll, beforeAll, expect, it } from "vitest";
import { serveCaptured } from "../support/captured-replies.js";
import { cleanUp, conform, scratch } from "../support/cli.js";
import { withCases } from "../support/engine-workflows.js";
import { python } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { CAPTURED, describeSglang } from "./suite.js";

let url;
beforeAll(async () => {
  url = await serveCaptured(CAPTURED);
});
afterAll(cleanUp);

describeSglang(() => url);

/** What the adapter imports, without the method that newer releases have. */
const OLDER_SGLANG = {
  "sglang/__init__.py": "__version__ = '0.5.0'",
  "sglang/srt/entrypoints/openai/protocol.py": "class Tool: ...",
  "sglang/srt/function_call/function_call_parser.py": "class FunctionCallParser: ...",
  "sglang/srt/parser/reasoning_parser.py": "class ReasoningParser: ...",
};

describeWith([python], "the adapter, in a Python", () => {
  it.for([
    ["without SGLang", {}, "No module named 'sglang'"],
    ["with an older SGLang", OLDER_SGLANG, "this SGLang is too old"],
  ])("%s, says what to install", async ([, packages, cause]) => {
    const env = { PYTHONPATH: scratch(packages) };
    const run = await conform(["good.json", "--sglang", python.path], { cwd: withCases(), env });
    expect([run.code, run.stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(run.stderr).toMatch(/Install SGLang 1\.0\.1 or later .* pip install --upgrade sglang\n$/);
  });
});

it("says what --sglang takes, if there is no such program", async () => {
  const run = await conform(["good.json", "--sglang", "./gone"], { cwd: withCases() });
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining("takes a Python that has SGLang")]);
});
