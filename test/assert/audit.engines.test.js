import { afterAll, describe, expect, it } from "vitest";
import { cleanUp, results, scratch } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { judged } from "./verdict.js";

afterAll(cleanUp);

const ARGS = { path: 'C:\\new "é".txt' };
const parameters = { type: "object", properties: { path: { type: "string", description: "Where it lies" } } };
const tools = [
  { type: "function", function: { name: "read", description: "Gives a file's text", parameters } },
  { type: "function", function: { name: "quit", description: "Ends all" } },
];
const called = {
  role: "assistant",
  reasoning_content: "I should look.",
  tool_calls: [{ id: "c1", function: { name: "read", arguments: JSON.stringify(ARGS) } }],
};
const messages = [
  { role: "user", content: "Go on." },
  called,
  { role: "tool", tool_call_id: "c1", content: "two\nlines" },
];
const PARTS = {
  tools: JSON.stringify(tools),
  user: "Go on.",
  reasoning: "I should look.",
  call: `read ${JSON.stringify(ARGS)}`,
  result: "two\nlines",
};

const audit = (parts, fields) =>
  judged(
    { content: "Done.", prompt: Object.values(parts).join("\n") },
    { ...fields, request: { messages, tools, ...fields?.request } },
  ).findings.map(({ severity, layer, message }) => `${severity} ${layer}: ${message}`);

it.each([
  ["as JSON", {}],
  ["as bare text", { call: `<read><path>${ARGS.path}</path>` }],
  [
    "with ASCII escapes, and a quoted result",
    { call: PARTS.call.replace("é", "\\u00e9"), result: JSON.stringify(PARTS.result) },
  ],
])("accepts a prompt that renders everything %s", (_, parts) => {
  expect(audit({ ...PARTS, ...parts })).toEqual([]);
});

it.each([
  [{ tools: "" }, "error template: The prompt lists none of the request's tools."],
  [{ tools: JSON.stringify(tools[0]) }, "error template: The prompt lacks the tool quit."],
  [
    { tools: PARTS.tools.replace("Where it lies", "") },
    "warning template: The prompt lacks the description of read.path.",
  ],
  [{ call: "" }, "error template: The prompt lacks the earlier call c1 to read."],
  [
    { call: "read {}" },
    "error template: The prompt lacks the earlier call c1 to read, or an argument of it.",
  ],
  [
    { call: `read ${JSON.stringify(JSON.stringify(ARGS))}` },
    "error unknown: The prompt has the arguments of the earlier call c1 to read encoded twice.",
  ],
  [{ result: "" }, "error template: The prompt lacks the result for c1."],
  [
    { call: PARTS.result, result: PARTS.call },
    "error template: The prompt has the result for c1 out of order.",
  ],
  [
    { result: JSON.stringify(JSON.stringify(PARTS.result)) },
    "warning template: The prompt has the result for c1 encoded twice.",
  ],
])("finds what is wrong with %j", (parts, finding) => {
  expect(audit({ ...PARTS, ...parts })).toEqual([finding]);
});

describe("in Harmony", () => {
  const harmony = (system, developer, parts, request) =>
    audit(
      {
        ...PARTS,
        tools: `<|start|>system<|message|>${system}<|end|><|start|>developer<|message|>${developer}<|end|><|start|>user<|message|>`,
        ...parts,
      },
      {
        format: "harmony",
        recorded: true,
        observed: { template: "<|channel|>" },
        request: { messages: [{ role: "system", content: "Be brief." }, ...messages], ...request },
      },
    );

  it("wants instructions and functions in the developer message, and built-in tools in the system message", () => {
    expect(harmony("", `Be brief.${PARTS.tools}`)).toEqual([]);
    expect(harmony("Be brief.", PARTS.tools)).toEqual([
      "error template: The developer message lacks the caller's system message.",
    ]);
    expect(harmony(PARTS.tools, "Be brief.")).toContain(
      "error template: The function read is not in the developer message.",
    );
    expect(
      harmony(
        "",
        `Be brief. browser ${PARTS.tools}`,
        {},
        { chat_template_kwargs: { builtin_tools: ["browser"] } },
      ),
    ).toEqual(["error template: The built-in tool browser is not in the system message."]);
  });

  it("wants the reasoning of an unfinished tool loop", () => {
    expect(harmony("", `Be brief.${PARTS.tools}`, { reasoning: "" })).toEqual([
      "warning template: The reasoning that came with a call is missing from the prompt.",
    ]);
  });
});

describeWith([build(9222), templates], "on the puppet, with no model", () => {
  const onPuppet = (...args) =>
    results([...args, "--llama-server", build(9222).path, "--templates", templates.path]);

  it("finds the faults of publishers' templates, and accuses no other", async () => {
    const run = await onPuppet("--grep", "/after-parallel-calls");
    const found = run.results.flatMap(({ format, findings }) =>
      findings.filter(({ rule }) => rule === "prompt-mismatch").map(({ message }) => `${format}: ${message}`),
    );
    expect(found).toEqual([
      "deepseek-r1: The prompt lists none of the request's tools.",
      "deepseek-v3.1: The prompt lists none of the request's tools.",
      "granite: The prompt lacks the earlier call Rt4nV8cW0 to next_train.",
      "granite: The prompt lacks the earlier call Rt4nV8cW1 to set_oven.",
      "harmony: The prompt lacks the earlier call Rt4nV8cW1 to set_oven.",
    ]);
  });

  it("finds a schema that the server silently leaves unenforced", async () => {
    const limited = (maxLength) => ({
      version: 1,
      format: "hermes",
      request: {
        messages: [messages[0]],
        tools: [
          {
            type: "function",
            function: {
              name: "f",
              parameters: { type: "object", properties: { a: { type: "string", maxLength } } },
            },
          },
        ],
      },
      output: '<tool_call>\n{"name": "f", "arguments": {"a": "1"}}\n</tool_call>',
    });
    const {
      results: [over, under],
    } = await onPuppet(scratch({ "a.json": limited(2000), "b.json": limited(1999) }));
    expect(over.findings).toMatchObject([
      {
        rule: "schema-unsupported",
        layer: "server",
        next: expect.stringMatching(/^Try without "maxLength":2000 in f. .*--adapt relax-schemas/),
      },
    ]);
    expect(under.findings).toEqual([]);
  });

  it("takes the effects of the reasoning flags for what they are", async () => {
    const outputs = [
      ["deepseek-v3.1", "Hm.</think>Hi."],
      ["deepseek-v3.1", "Hi."],
      ["hermes", "<think>\nHm.\n</think>\n\nHi."],
    ];
    const flags = [
      ["--reasoning-format", "none"],
      ["--reasoning", "off"],
      ["--reasoning-budget", "0"],
    ];
    const cases = flags.flatMap((server_args) =>
      outputs.map(([format, output]) => ({
        version: 1,
        format,
        server_args,
        output,
        request: { messages: [messages[0]] },
      })),
    );
    const run = await onPuppet(
      scratch(Object.fromEntries(cases.map((data, index) => [`${index}.json`, data]))),
    );
    expect(run.results.flatMap(({ findings }) => findings)).toEqual([]);
    expect(run.results.filter(({ status }) => status === "pass")).toHaveLength(7);
  });
});
