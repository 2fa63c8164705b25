import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { Judge } from "../../src/assert/judge.ts";
import { toSubject } from "../../src/diagnose/failure/failing-case.ts";
import { shrinkCase } from "../../src/diagnose/minimize/shrink-case.ts";
import { findStart } from "../../src/diagnose/minimize/start.ts";
import { llamaCppTraits } from "../../src/engines/llama-cpp/traits.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { runOn } from "../../src/replay/runner.ts";
import { referenceTarget } from "../../src/replay/targets/reference.ts";
import { FORMATS_WITH_CASES } from "../corpus/writers.js";
import { cleanUp, conform, inRepo, scratch, start } from "../support/cli.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { completion, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { manyTools, on, readCase, tool } from "./support.js";

afterAll(cleanUp);

const judge = new Judge(builtinFormats);
const reference = referenceTarget(builtinFormats);

/** A parser that is right, but for what `spoil` does to its reply. */
const spoilt = (spoil) => ({
  label: "spoilt",
  async observe(subject) {
    const { attempts, ...observed } = await reference.observe(subject);
    return {
      ...observed,
      parser: "plug-in",
      engine: llamaCppTraits,
      attempts: [{ ...attempts[0], reply: spoil(attempts[0].reply, subject) }],
    };
  },
});
const losesCalls = (when = () => true) =>
  spoilt((reply, subject) => (when(reply, subject) ? { ...reply, calls: [] } : reply));

async function smallest(data, ...targets) {
  const failingCase = { name: "case", file: inRepo("case.yaml"), data };
  const listener = { onRun() {}, onSmaller() {}, onPartDone() {} };
  const best = await shrinkCase(failingCase, await findStart(failingCase, targets, judge), judge, listener);
  const { result } = await runOn(reference, toSubject(failingCase, best.data), judge);
  expect([result.status, result.findings.filter(({ expected }) => !expected)]).toEqual(["pass", []]);
  return best.data;
}

describe.each(FORMATS_WITH_CASES)("in the %s format", (format) => {
  const bundled = (name) => readCase(inRepo("cases", format, `${name}.yaml`));

  it("arguments shrink to the one value that matters, and expect follows", async () => {
    const target = losesCalls(({ calls }) => /"count": ?\d/.test(calls[0]?.arguments));
    const { expect: expected, request } = await smallest(bundled("nested-schema"), target);
    expect(expected.tool_calls).toEqual([
      { name: "order_seeds", arguments: { packets: [{ count: expect.any(Number) }] } },
    ]);
    expect(request.tools[0].function.parameters).toEqual({
      type: "object",
      properties: { packets: expect.objectContaining({ type: "array" }) },
    });
  });

  it("a call without arguments is written as the format writes one", async () => {
    const [name, wanted] = ["list_alarms", bundled("no-arguments").output.replace("That is simple.", "OK")];
    const { output, expect: expected } = await smallest(bundled("one-call"), losesCalls());
    expect(output.replaceAll(expected.tool_calls[0].name, name).replace(/\s/g, "")).toBe(
      wanted.replace(/\s/g, ""),
    );
  });
});

describe("a case", () => {
  const past = (id) => [
    {
      role: "assistant",
      content: "",
      tool_calls: ["a", "b"].map((end) => ({
        id: id + end,
        type: "function",
        function: { name: "post_note", arguments: '{"text": "old", "n": 1}' },
      })),
    },
    ...["a", "b"].map((end) => ({
      role: "tool",
      tool_call_id: id + end,
      content: `Result ${id}${end} of many words`,
    })),
  ];
  const LONG = {
    version: 1,
    format: "qwen3-coder",
    request: {
      ...NOTE_REQUEST,
      temperature: 0.7,
      messages: [
        { role: "system", content: "Be brief." },
        ...NOTE_REQUEST.messages,
        ...past("1"),
        ...past("2"),
        ...past("3"),
      ],
    },
    output: `<think>Let me see.</think>Posting.\n${noteCall("first")}\n${noteCall("so ¶ then")}\n${noteCall("third")}`,
    expect: {
      tool_calls: ["first", "so ¶ then", "third"].map((text) => ({ name: "post_note", arguments: { text } })),
    },
  };

  it("keeps the one result of its history that matters, with its call", async () => {
    const { request } = await smallest(
      LONG,
      losesCalls((_, subject) => JSON.stringify(subject.request).includes("Result 2b")),
    );
    expect(Object.keys(request)).toEqual(["messages", "tools"]);
    expect(request.messages).toEqual([
      { role: "user", content: "Hi" },
      {
        role: "assistant",
        content: "",
        tool_calls: [{ id: "2b", type: "function", function: { name: "post_note", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "2b", content: "Result 2b" },
    ]);
  });

  it("keeps the one call and the one sign of its output that matter", async () => {
    const data = await smallest(
      LONG,
      losesCalls(({ calls }) => calls.some((call) => call.arguments.includes("¶"))),
    );
    expect(data.output.trim()).toBe(noteCall("so¶"));
    expect(data.expect).toEqual({ tool_calls: [{ name: "post_note", arguments: { text: "so¶" } }] });
  });

  it("gets exact values in place of its matchers", async () => {
    const loose = { ...LONG, expect: { tool_calls: Array(3).fill({ name: { $pattern: "^post" } }) } };
    expect((await smallest(loose, losesCalls())).expect).toEqual({ tool_calls: [{ name: "post_note" }] });
  });

  it("goes on passing where it passed", async () => {
    const needsSystem = losesCalls((_, { request }) => request.messages[0].role !== "system");
    const { request } = await smallest(LONG, needsSystem, losesCalls());
    expect(request.messages.map(({ role }) => role)).toEqual(["system", "user"]);
  });

  it("does not slip into another fault", async () => {
    const twoFaults = spoilt((reply) =>
      reply.calls.length > 1 ? { ...reply, content: "<|im_end|>" } : { ...reply, calls: [] },
    );
    expect((await smallest(LONG, twoFaults)).expect.tool_calls).toHaveLength(2);
  });

  it("keeps a definition for as long as something refers to it", async () => {
    const tools = [
      tool("post_note", { text: { $ref: "#/$defs/a" } }, { $defs: { a: { type: "string" }, b: {} } }),
    ];
    const target = losesCalls((_, { request }) => JSON.stringify(request).includes("$ref"));
    const { request } = await smallest({ ...LONG, request: { ...LONG.request, tools } }, target);
    expect(request.tools[0].function.parameters.$defs).toEqual({ a: { type: "string" } });
  });
});

const CROWDED = {
  version: 1,
  format: "qwen3-coder",
  template: "own.jinja",
  request: {
    messages: [{ role: "user", content: "Look for trains." }],
    tools: manyTools({ maxLength: 2000 }),
  },
};

describeWith([build(9222)], "of 34 tools", () => {
  it("the one that breaks the grammar is named, with its keyword", async () => {
    const tools = manyTools({});
    tools[21].function.parameters.properties.tags = {
      type: "array",
      items: { type: "string", maxLength: 2000, minLength: 2 },
    };
    const output =
      "<tool_call>\n<function=search_3>\n<parameter=query>\ntrains\n</parameter>\n</function>\n</tool_call>";
    const cwd = scratch({
      "in/own.jinja": TEST_TEMPLATE,
      "in/case.json": { ...CROWDED, request: { ...CROWDED.request, tools }, output },
    });
    const run = await conform(["minimize", "in/case.json", ...on(9222), "--cuts", "0"], { cwd });
    expect(run.stdout).toContain(
      "Tool left: search_21\n  needs parameters.properties.tags.items.maxLength: 2000\nNext",
    );
    expect(readCase(cwd, "case.min.yaml").request.tools).toHaveLength(1);
    expect((await conform(["case.min.yaml", ...on(9222)], { cwd })).stdout).toContain("schema-unsupported");
  });
});

describe("on a live server", () => {
  async function fussyServer(onRequest = () => true) {
    const { url } = await mockServer((request, response, body) => {
      if (request.method !== "POST") return response.writeHead(404).end();
      if (!onRequest(JSON.parse(body))) return;
      if (!body.includes('"maxLength"')) return response.end(completion({ content: "No." }));
      response.writeHead(500).end('{"error": {"message": "Failed to parse grammar"}}');
    });
    return ["--server", url, "--no-stream"];
  }
  const live = { ...CROWDED, template: undefined, expect: { tool_calls: [{ name: "search_3" }] } };

  it("the request shrinks, and the expect that went with it is dropped", async () => {
    const cwd = scratch({ "case.json": live });
    const run = await conform(["minimize", "case.json", ...(await fussyServer()), "--out", "small.json"], {
      cwd,
    });
    expect(run.stdout).toContain(
      "Tool left: search_21\n  needs parameters.properties.query.maxLength: 2000\nNext",
    );
    expect(JSON.parse(readFileSync(join(cwd, "small.json"), "utf8"))).not.toHaveProperty("expect");
  });

  it("an interrupt leaves the best case so far", async () => {
    const cwd = scratch({ "case.json": live });
    let fewest = Infinity;
    const flags = await fussyServer(({ tools = [] }) => {
      if (fewest < 10) return void run.stop();
      if (JSON.stringify(tools).includes("maxLength")) fewest = tools.length;
      return true;
    });
    const run = start(["minimize", "case.json", ...flags], { cwd });
    expect(await run.ended).toMatchObject({
      code: 130,
      stderr: expect.stringContaining("smallest case so far"),
    });
    expect(readCase(cwd, "case.min.yaml").request.tools).toHaveLength(fewest);
  });

  it.each([
    [{ expect: undefined }, [], /does not fail, so there is nothing to keep/],
    [{}, ["--finding", "expectation"], /fails only by its expect/],
    [{}, ["--out", "case.json"], /case.json is the input/],
    [{}, ["--exchange", "2"], /--exchange goes with a recording/],
  ])("%j with %j is refused", async (change, more, message) => {
    const cwd = scratch({ "case.json": { ...live, request: NOTE_REQUEST, ...change } });
    const run = await conform(["minimize", "case.json", ...(await fussyServer()), ...more], { cwd });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});
