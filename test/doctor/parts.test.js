import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { saveInFolder } from "../../src/diagnose/doctor/fix-folder.ts";
import { llamaFlags } from "../../src/engines/llama-cpp/flags.ts";
import { splitCommand } from "../../src/engines/llama-cpp/server-command.ts";
import { localRenderer } from "../../src/oracle/local-renderer.ts";
import { diagnosisLines } from "../../src/report/diagnosis-text.ts";
import { MERGE_SYSTEM, MERGE_TURNS, mapEffort, withPreambles } from "../../src/templates/preambles.ts";
import { cleanUp, scratch } from "../support/cli.js";

afterAll(cleanUp);

describe("a server's command line", () => {
  it("is read under any of a flag's names, and the last use wins", () => {
    expect(llamaFlags.value(["-c", "1", "--ctx_size", "2", "--seed", "-1"], "--ctx-size")).toBe("2");
    expect(llamaFlags.value(["--seed", "-1"], "--seed")).toBe("-1");
  });

  it("keeps the flags that are not changed, as they were typed", () => {
    const args = ["-c", "512", "-ngl", "99", "-sp", "--lora-scaled", "a.gguf", "0.5"];
    expect(llamaFlags.edit(args, ["--special"], ["--ctx-size", "9"]).join(" ")).toBe(
      "-ngl 99 --lora-scaled a.gguf 0.5 --ctx-size 9",
    );
  });

  it("keeps a wrapper's own flags with the program", () => {
    expect(splitCommand(["nice", "-n", "5", "bin/llama-server", "-m", "a"])).toEqual({
      program: ["nice", "-n", "5", "bin/llama-server"],
      args: ["-m", "a"],
    });
  });
});

describe("a preamble", () => {
  const LISTING = " {{ '' }}{% for m in messages %}[{{ m.role }}:{{ m.content }}]{% endfor %}";
  const render = (preambles, turns, template = LISTING, variables = {}) =>
    localRenderer(withPreambles(template, preambles))({
      messages: turns.map((turn) => ({ role: turn.split(":")[0], content: turn.split(":")[1] })),
      tools: [],
      addGenerationPrompt: true,
      variables,
    }).text;

  it.each([MERGE_SYSTEM, MERGE_TURNS])("$name leaves an ordinary conversation as it was", (preamble) => {
    const turns = ["system:a", "user:b", "assistant:c", "tool:d", "tool:e", "assistant:f", "user:g"];
    expect(render([preamble], turns)).toBe(render([], turns));
    for (const start of ["\n", "  {% if true %}{% endif %}"])
      expect(render([preamble], turns, start + LISTING)).toBe(render([], turns, start + LISTING));
  });

  it("joins instructions at the start, and keeps a later one in its place", () => {
    const start = ["developer:a", "system:b", "user:c"];
    expect(render([MERGE_SYSTEM], start)).toBe(" [system:a\n\nb][user:c]");
    expect(render([MERGE_SYSTEM], [...start, "assistant:d", "tool:e", "system:f"])).toBe(
      " [system:a\n\nb][user:c][assistant:d][tool:e\n\n<system-message>\nf\n</system-message>]",
    );
  });

  it("never puts an instruction into the model's mouth", () => {
    expect(render([MERGE_SYSTEM], ["user:a", "assistant:b", "system:c"])).toMatch(
      /\[assistant:b\]\[user:[^\]]*\nc\n/,
    );
  });

  it("joins user messages only where that is asked for", () => {
    expect(render([MERGE_SYSTEM], ["user:a", "user:b"])).toBe(" [user:a][user:b]");
    expect(render([MERGE_TURNS], ["user:a", "user:b"])).toBe(" [user:a\n\nb]");
  });

  it("maps only the efforts that the template does not name", () => {
    const template = "{{ reasoning_effort }}{# 'low' 'medium' 'xhigh' #}";
    const mapped = (reasoning_effort) => render([mapEffort(template)], [], template, { reasoning_effort });
    expect(["minimal", "low", "high", "max"].map(mapped)).toEqual(["low", "low", "xhigh", "xhigh"]);
    expect(mapEffort(LISTING)).toBeUndefined();
  });
});

it("never changes a file in the folder of fixes, nor writes outside it", () => {
  const folder = scratch({ "a.jinja": "mine" });
  expect(saveInFolder(folder, "a", ".jinja", "new")).toBe(join(folder, "a-2.jinja"));
  expect(saveInFolder(folder, "a", ".jinja", "new")).toBe(join(folder, "a-2.jinja"));
  expect(readFileSync(join(folder, "a.jinja"), "utf8")).toBe("mine");
  expect(saveInFolder(folder, "../b", ".yaml", "half a character: \ud83d")).toBe(join(folder, "b.yaml"));
});

it("prints a model's text as text, and says one thing once", () => {
  const check = { verdict: "broken", findings: [], cause: "red \u001b[31m", tried: ["A change."] };
  const checks = ["one", "two"].map((subject) => ({ ...check, subject }));
  const text = diagnosisLines({ checks, notes: [] }).join("\n");
  expect(text).toContain("one, two");
  expect(text).not.toContain("red \u001b");
  expect(text.match(/Nothing cured it/g)).toHaveLength(1);
});
