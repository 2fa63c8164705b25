// Spellings that models use and that no template writes, and text that only looks like a call.
import { describe, expect, it } from "vitest";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { createParser, parseOutput } from "../../src/formats/parser.ts";
import { expectReading } from "./readings.js";

const properties = {
  s: { type: "string" },
  n: { type: "integer" },
  b: { type: "boolean" },
  either: { type: ["string", "number"] },
  loop: { $ref: "#/properties/loop" },
};
const tools = [
  { name: "f", parameters: { properties } },
  { name: "g", parameters: {} },
];
const F = { name: "f", arguments: { n: 1 } };
const G = { name: "g", arguments: {} };
const f = (args) => [{ name: "f", arguments: args }];
const qwen = (key, value) =>
  `<tool_call>\n<function=f>\n<parameter=${key}>\n${value}\n</parameter>\n</function>\n</tool_call>`;
const dsml = (flag, value) =>
  `<｜DSML｜tool_calls><｜DSML｜invoke name="f"><｜DSML｜parameter name="n" string="${flag}">${value}</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>`;
const DEEPSEEK = '<｜tool▁call▁begin｜>f<｜tool▁sep｜>{"n":1}<｜tool▁call▁end｜><｜tool▁calls▁end｜>';
const HERMES = '<tool_call>{"name":"f","arguments":{"n":1}}</tool_call>';
const KIMI = '<|tool_call_argument_begin|>{"n":1}';
const python = (args) => `<|tool_call_start|>[f(${args})]<|tool_call_end|>`;

const ROWS = {
  harmony: [
    [
      "a preamble and a final message",
      "<|channel|>commentary<|message|>One. <|end|><|start|>assistant<|channel|>final<|message|>Two.<|return|>",
      { content: "One. Two." },
    ],
    [
      "a constrained final message",
      '<|channel|>final <|constrain|>json<|message|>{"a":1}',
      { content: '{"a":1}' },
    ],
    [
      "a stray channel",
      "<|channel|>commentary to=assistant<|channel|>analysis<|message|>Hm.",
      { reasoning: "Hm." },
    ],
    [
      "a call with its stop token",
      '<|channel|>commentary to=functions.f<|message|>{"n":1}<|call|>',
      { calls: [F] },
    ],
    [
      "only the first functions. is a prefix",
      "<|channel|>commentary to=functions.functions.a-b<|message|>{}",
      { calls: [{ name: "functions.a-b", arguments: {} }] },
    ],
    [
      "a bare declared recipient",
      '<|channel|>commentary to=f json<|message|>{"n":1}',
      { calls: [F], flaw: "clear" },
    ],
    [
      "a bare unknown recipient",
      "<|channel|>commentary to=h<|message|>{}",
      { content: "<|channel|>commentary to=h<|message|>{}", flaw: "unclear" },
    ],
    [
      "the browser",
      '<|channel|>analysis to=browser.search <|constrain|>json<|message|>{"query":"q"}',
      { calls: [{ name: "browser.search", arguments: { query: "q" } }], open: true },
    ],
    [
      "python source",
      "<|channel|>analysis to=python code<|message|>print({1})\n",
      { calls: [{ name: "python", arguments: { code: "print({1})\n" } }], open: true },
    ],
    [
      "python source that a limit cut",
      "<|channel|>analysis to=python<|message|>rm(",
      { content: "<|channel|>analysis to=python<|message|>rm(", flaw: "unclear" },
      { cutOff: true },
    ],
    [
      "two calls",
      '<|channel|>commentary to=functions.f<|message|>{"n":1}<|call|><|start|>assistant<|channel|>commentary to=functions.g<|message|>{}',
      { calls: [F, G], open: true },
    ],
    [
      "an empty body",
      "<|channel|>commentary to=functions.g<|message|><|call|>",
      { calls: [G], flaw: "clear" },
    ],
    ["no header at all", "Hello.", { content: "Hello.", flaw: "unclear" }],
  ],
  "deepseek-v3.1": [
    [
      "a call in thinking that never closes",
      `Hm.<｜tool▁calls▁begin｜>${DEEPSEEK}`,
      { reasoning: "Hm.", calls: [F], open: true },
      { thinkingOpen: true },
    ],
    [
      "a call in thinking that closes",
      `<｜tool▁calls▁begin｜>${DEEPSEEK}</think>No.`,
      { reasoning: `<｜tool▁calls▁begin｜>${DEEPSEEK}`, content: "No." },
      { thinkingOpen: true },
    ],
    [
      "a broken draft does not swallow the answer",
      '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{"s":"</think>No.',
      { reasoning: '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{"s":"', content: "No." },
      { thinkingOpen: true },
    ],
    ...[
      "<｜tool_calls_begin｜>",
      "<｜tool calls begin｜>",
      "<｜tool\\_calls\\_begin｜>",
      "<｜tool▁calls｜>",
    ].map((opener) => [opener, opener + DEEPSEEK, { calls: [F], flaw: "clear" }]),
    [
      "text after the calls",
      `<｜tool▁calls▁begin｜>${DEEPSEEK}Done.`,
      { calls: [F], content: "Done.", open: true },
    ],
    ["a pasted end token", "Hi.<｜end▁of▁sentence｜>\n", { content: "Hi." }],
  ],
  "deepseek-r1": [
    [
      "no line breaks",
      '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>f\n```json\n{"n":1}```<｜tool▁call▁end｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>g\n```json\n{}```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
      { calls: [F, G] },
    ],
  ],
  "deepseek-dsml": [
    ["the flag wins over the schema", dsml(true, 1), { calls: f({ n: "1" }), open: true }],
    [
      "a blank line for no parameters",
      '<｜DSML｜function_calls>\n<｜DSML｜invoke name="g">\n\n</｜DSML｜invoke>\n</｜DSML｜function_calls>',
      { calls: [G] },
    ],
  ],
  hermes: [
    ["arguments before the name", '<tool_call>{"arguments":{"n":1},"name":"f"}</tool_call>', { calls: [F] }],
    [
      "arguments in a string",
      '<tool_call>{"name":"f","arguments":"{\\"n\\":1}"}</tool_call>',
      { calls: [F] },
    ],
    [
      "an argument out of place",
      '<tool_call>{"name":"f","n":1}</tool_call>',
      { content: '<tool_call>{"name":"f","n":1}</tool_call>', flaw: "unclear" },
    ],
    [
      "a trailing comma",
      '<tool_call>{"name":"f","arguments":{"n":1,}}</tool_call>',
      { content: '<tool_call>{"name":"f","arguments":{"n":1,}}</tool_call>', flaw: "unclear" },
    ],
    [
      "a call quoted in a fence",
      `So:\n\`\`\`\n${HERMES}\n\`\`\``,
      { content: `So:\n\`\`\`\n${HERMES}\n\`\`\``, open: true },
    ],
    [
      "a call after a fence that was never closed",
      `\`\`\`\ncode\n${HERMES}`,
      { content: "```\ncode", calls: [F] },
    ],
    ["a call in a tilde fence", `~~~\n${HERMES}\n~~~`, { content: `~~~\n${HERMES}\n~~~`, open: true }],
    ["tildes within a line", `a ~~~ b${HERMES}.`, { content: "a ~~~ b.", calls: [F], open: true }],
    [
      "a marker in prose",
      "I use <tool_call> tags.",
      { content: "I use <tool_call> tags.", flaw: "clear", open: true },
    ],
    ["a marker in inline code", "Use `<tool_call>`.", { content: "Use `<tool_call>`.", open: true }],
    [
      "a good call after a broken one",
      `<tool_call>oops${HERMES}`,
      { content: "<tool_call>oops", calls: [F], flaw: "unclear" },
    ],
    [
      "the answer's indentation",
      "<think>\nHm.\n</think>\n\n    code",
      { reasoning: "Hm.", content: "    code" },
    ],
  ],
  "qwen3-coder": [
    ["Python's True", qwen("b", "True"), { calls: f({ b: true }) }],
    ["null under a string schema", qwen("s", "null"), { calls: f({ s: "null" }) }],
    ["a value of the wrong type", qwen("n", "many"), { calls: f({ n: "many" }), flaw: "clear" }],
    ["a union of string and number", qwen("either", "3"), { calls: f({ either: 3 }), open: true }],
    ["no schema", qwen("other", "3"), { calls: f({ other: "3" }), open: true }],
    ["a $ref to itself", qwen("loop", "x"), { calls: f({ loop: "x" }) }],
    [
      "its own closing tag in a value",
      qwen("s", "a</parameter>b"),
      { calls: f({ s: "a</parameter>b" }), open: true },
    ],
    ["CRLF around a value", qwen("s", "  x").replaceAll("\n", "\r\n"), { calls: f({ s: "  x" }) }],
    ["no first tag", qwen("n", 1).replace("<tool_call>\n", ""), { calls: [F], flaw: "clear" }],
    [
      "a call in thinking that later closes",
      `Hm.${qwen("n", 1)}</think>`,
      { reasoning: "Hm.", calls: [F], open: true },
      { thinkingOpen: true },
    ],
  ],
  llama3: [
    [
      "a built-in call",
      '<|python_tag|>wolfram_alpha.call(query="mass of Io")',
      { calls: [{ name: "wolfram_alpha", arguments: { query: "mass of Io" } }] },
    ],
    ["the key arguments", '{"name":"f","arguments":{"n":1}}', { calls: [F] }],
    [
      "calls joined by semicolons",
      '{"name":"f","parameters":{"n":1}}; {"name":"g","parameters":{}}',
      { calls: [F, G], open: true },
    ],
    ["prose first", 'Sure. {"name":"f","parameters":{"n":1}}', { content: "Sure.", calls: [F], open: true }],
    ["a JSON answer", '{"name":"Ada","age":36}', { content: '{"name":"Ada","age":36}' }],
    [
      "a call inside a JSON answer",
      '{"x":{"name":"f","parameters":{}}}',
      { content: '{"x":{"name":"f","parameters":{}}}' },
    ],
    [
      "the same, cut off",
      '{"x":{"name":"f","parameters":{}}',
      { content: '{"x":{"name":"f","parameters":{}}' },
    ],
  ],
  "mistral-nemo": [
    [
      "a space, no id, and arguments first",
      '[TOOL_CALLS] [{"arguments":{"n":1},"name":"f"}]',
      { calls: [F] },
    ],
  ],
  mistral: [
    ["no [ARGS]", '[TOOL_CALLS]f{"n":1}', { calls: [F], flaw: "clear" }],
    ["the tag in a sentence", "Use [THINK] first.", { content: "Use [THINK] first." }],
    ["thinking after content", "Hi.[THINK]Hm.[/THINK]", { content: "Hi.", reasoning: "Hm.", open: true }],
  ],
  glm: [["no arguments", "<tool_call>g</tool_call>", { calls: [G] }]],
  "kimi-k2": [
    [
      "no section markers",
      `<|tool_call_begin|>functions.f:3${KIMI}<|tool_call_end|>`,
      { calls: [F], flaw: "clear" },
    ],
    [
      "no call end",
      `<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0${KIMI}<|tool_calls_section_end|>`,
      { calls: [F], flaw: "clear" },
    ],
    [
      "a space, and no prefix",
      `<|tool_calls_section_begin|><|tool_call_begin|>f:0 ${KIMI}<|tool_call_end|><|tool_calls_section_end|>`,
      { calls: [F], flaw: "clear" },
    ],
  ],
  "minimax-m2": [
    [
      "none under a string schema",
      '<minimax:tool_call><invoke name="f"><parameter name="s">none</parameter></invoke></minimax:tool_call>',
      { calls: f({ s: "none" }) },
    ],
  ],
  gemma4: [
    ["a stray closer", "Hi.<channel|>", { content: "Hi.", flaw: "clear" }],
    [
      "an empty thought after the content",
      "Hi.<|channel>thought\n<channel|>",
      { content: "Hi.", open: true },
    ],
    ["ordinary quotes", '<|tool_call>call:f{s:"a"}<tool_call|>', { calls: f({ s: "a" }), flaw: "clear" }],
  ],
  granite: [
    [
      "wrappers inside the answer",
      "<response>A <response>b</response> c</response>",
      { content: "A <response>b</response> c" },
    ],
    ["the 3.1 spelling, with a space", '<tool_call> [{"arguments":{"n":1},"name":"f"}]', { calls: [F] }],
  ],
  "functionary-v3.2": [
    ["a Python prompt in prose", "all\nType\n>>> x\n>>>y\n1", { content: "Type\n>>> x\n>>>y\n1" }],
    [
      "bare code",
      "python\nprint(1)>>>g\n{}",
      { calls: [{ name: "python", arguments: { code: "print(1)" } }, G], open: true },
    ],
  ],
  pythonic: [
    ["escapes", python(String.raw`s='a\n\x41\u00e9\101\d'`), { calls: f({ s: "a\nAéA\\d" }) }],
    [
      "both spellings of the literals",
      python("a=True, b=false, c=None, d={'k': null},"),
      { calls: f({ a: true, b: false, c: null, d: { k: null } }) },
    ],
    [
      "a quote that the template did not escape",
      python("s='it's\nhere'"),
      { calls: f({ s: "it's\nhere" }), flaw: "clear" },
    ],
    ["a link that looks like a call", "[g()](http://a.b)", { content: "[g()](http://a.b)" }],
    ["no markers", "[f(n=1)]", { calls: [F], flaw: "clear", open: true }],
    [
      "a Markdown link and a list",
      "See [f](http://a.b), [] and [h(n=1)]",
      { content: "See [f](http://a.b), [] and [h(n=1)]" },
    ],
  ],
};

describe.each(Object.entries(ROWS))("%s", (id, rows) => {
  it.for(rows)("%s", (row) => expectReading(id, tools, row));
});

it.each([
  ["mistral", "[TOOL_CALLS]g[CALL_ID]Ab3dE6gH9[ARGS]{}", "Ab3dE6gH9"],
  ["mistral-nemo", '[TOOL_CALLS][{"name":"g","arguments":{},"id":"Ab3dE6gH9"}]', "Ab3dE6gH9"],
  ["kimi-k2", "<|tool_call_begin|>functions.a:b:7<|tool_call_argument_begin|>{}", "functions.a:b:7"],
  [
    "command-r7b",
    '<|START_ACTION|>[{"tool_call_id":"4","tool_name":"g","parameters":{}}]<|END_ACTION|>',
    "4",
  ],
])("%s keeps the id that the model wrote", (id, output, callId) => {
  expect(parseOutput(builtinFormats.get(id), output).reply.calls[0].id).toBe(callId);
});

it("passes text on as soon as it is certain, and holds back a possible marker", () => {
  const parser = createParser(builtinFormats.get("hermes"));
  expect(parser.push("Hi<tool")).toEqual([{ type: "content", text: "Hi", start: 0, end: 2 }]);
  expect(parser.push("box>")).toEqual([{ type: "content", text: "<toolbox>", start: 2, end: 11 }]);
});

it("gives the offset of a fault, and refuses deep nesting without a crash", () => {
  const hermes = builtinFormats.get("hermes");
  expect(parseOutput(hermes, '<tool_call>{"name":"f","arguments":{n}}').malformations).toEqual([
    { type: "malformed", offset: 36, message: "expected a key", intentClear: false },
  ]);
  expect(
    parseOutput(hermes, `<tool_call>{"name":"f","arguments":{"a":${"[".repeat(100_000)}`).malformations[0]
      .message,
  ).toMatch(/200 levels/);
});
