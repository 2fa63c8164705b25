import { expect, it } from "vitest";
import { findForeignFlag, listCaseFlags } from "../../src/engines/case-flags.ts";
import { llamaFlags } from "../../src/engines/llama-cpp/flags.ts";
import { sortUserFlags } from "../../src/engines/llama-cpp/puppet/user-flags.ts";
import { sortReplayFlags } from "../../src/engines/parser-flags.ts";
import { sglangTraits } from "../../src/engines/sglang/traits.ts";
import { vllmFlags } from "../../src/engines/vllm/command.ts";
import { vllmTraits } from "../../src/engines/vllm/traits.ts";

it.each([
  [["--reasoning-parser", "qwen3", "--chat-template", "a=b.jinja"]],
  [["--reasoning-parser=qwen3", "--chat-template=a=b.jinja"]],
  [["--reasoning_parser=old", "--reasoning_parser=qwen3", "--chat_template", "a=b.jinja"]],
])("reads vLLM's %j", (flags) => {
  const args = ["vllm", "serve", "org/model", ...flags];
  expect(vllmFlags.value(args, "--reasoning-parser")).toBe("qwen3");
  expect(sortReplayFlags(args)).toEqual({
    templateFile: "a=b.jinja",
    passed: ["--reasoning-parser", "qwen3"],
    leftOut: [],
  });
  expect(vllmFlags.edit(args, ["--chat-template"], ["--reasoning-parser", "new"]).join(" ")).toBe(
    "vllm serve org/model --reasoning-parser new",
  );
  for (const { parsingFacts } of [vllmTraits, sglangTraits])
    expect([args, []].map((each) => parsingFacts(each, {}).keepsReasoningInContent)).toEqual([false, true]);
});

it("reads llama-server's short names, negative numbers, and values that look like flags", () => {
  const args = ["-c", "8192", "--reasoning_budget", "-1", "--reasoning-budget-message", "-c", "-sp"];
  expect(llamaFlags.value(args, "--ctx-size")).toBe("8192");
  expect(listCaseFlags(args)).toEqual([
    ["--reasoning-budget", "-1"],
    ["--reasoning-budget-message", "-c"],
    ["--special"],
  ]);
});

it("does not read a --flag=value that llama-server refuses, nor show its value", () => {
  expect(sortUserFlags(["--reasoning-format=none", "--api-key=secret"])).toEqual({
    passed: [],
    leftOut: ["--reasoning-format=...", "--api-key=..."],
  });
});

it.each([
  [["--jinja", "--reasoning", "off"], undefined],
  [["--jinja", "stray"], "stray"],
  [["--reasoning"], "--reasoning"],
  [["--reasoning", "off", "--path", "."], "--path"],
])("in a case's %j, finds %s", (args, foreign) => {
  expect(findForeignFlag(args)).toBe(foreign);
});
