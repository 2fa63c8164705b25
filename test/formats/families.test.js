// What is peculiar to single families, beyond the turns that the property tests write.
import { describe, expect, it } from "vitest";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { parseOutput } from "../../src/formats/parser.ts";
import { plainAnswer } from "../../src/formats/plain-answer.ts";
import { expectReading } from "./readings.js";

const string = { type: "string" };
const properties = {
  s: string,
  n: { type: "integer" },
  list: { type: "array", items: { type: "integer" } },
  box: { type: "object", properties: { item: string, pin: string } },
  either: { anyOf: [string, { type: "object", properties: { s: string } }] },
  maybe: { type: ["string", "null"] },
};
const tools = [
  { name: "f", parameters: { properties } },
  { name: "g", parameters: {} },
];
const f = (args) => ({ calls: [{ name: "f", arguments: args }] });
const F = f({ n: 1 });
const F_AND_G = { calls: [...F.calls, { name: "g", arguments: {} }] };
const THOUGHT = { reasoning: "Hm.", content: "Yes." };
const asText = (title, output, more) => [title, output, { content: output, ...more }];

const prefixTags = (text) => text.replaceAll("<", "]<]minimax[>[<");
const m3 = (body) => prefixTags(`<tool_call>\n<invoke name="f">${body}</invoke>\n</tool_call>`);
const k3 = (body) =>
  `<|close|>response<|sep|><|open|>tools<|sep|><|open|>call tool="f" index="1"<|sep|>${body}<|close|>call<|sep|><|close|>tools<|sep|>`;
const k3Argument = (attributes, value) =>
  `<|open|>argument ${attributes}<|sep|>${value}<|close|>argument<|sep|>`;
const atem = (name) =>
  `<atem:function_calls>\n<atem:invoke name="${name}">\n<atem:parameter name="n">1</atem:parameter>\n</atem:invoke>\n</atem:function_calls>`;
const seed = (key, value) =>
  `<seed:tool_call>\n<function=f>\n<parameter=${key}>${value}</parameter>\n</function>\n</seed:tool_call>`;
const LLAMA_JSON = '{"name": "f", "parameters": {"n": 1}}';

const ROWS = {
  "minimax-m3": [
    ["a closing marker alone, for no thinking", "</mm:think>Yes.", { content: "Yes." }],
    ["thinking that the prompt opened", "Hm.</mm:think>Yes.", THOUGHT, { thinkingOpen: true }],
    ["a list", m3("<list><item>1</item><item>2</item></list>"), f({ list: [1, 2] })],
    ["an object with a key named item", m3("<box><item>1</item></box>"), f({ box: { item: "1" } })],
    ["a nested string of digits", m3("<box><pin>007</pin></box>"), f({ box: { pin: "007" } })],
    ["empty values", m3("<s></s><list></list><box></box>"), f({ s: "", list: [], box: {} })],
    ["an empty value of two types", m3("<maybe></maybe>"), { ...f({ maybe: "" }), open: true }],
    ["markup with no prefix", m3("<s>X</s>").replace("X", "<b>a</b></s>"), f({ s: "<b>a</b></s>" })],
    [
      "tags under a string schema",
      m3("<s><b>a</b></s>"),
      { ...f({ s: prefixTags("<b>a</b>") }), open: true },
    ],
    ["tags that may be text", m3("<either><s>a</s></either>"), { ...f({ either: { s: "a" } }), open: true }],
    asText("a closing tag of another key", m3("<n>1</s>"), { flaw: "unclear" }),
  ],
  "kimi-k3": [
    [
      "an answer with thinking off",
      "Yes.<|close|>response<|sep|><|close|>message<|sep|>",
      { content: "Yes." },
    ],
    ["an escaped key", k3(k3Argument('key="a&amp;&quot;" type="string"', "&amp;")), f({ 'a&"': "&amp;" })],
    [
      "a type that contradicts the schema",
      k3(k3Argument('key="n" type="string"', "1")),
      { ...f({ n: "1" }), open: true },
    ],
    ["no type", k3(k3Argument('key="s"', "1")), { ...f({ s: "1" }), flaw: "clear", open: true }],
    [
      "one block of JSON",
      k3('<|open|>json type="object"<|sep|>{"n":1}<|close|>json<|sep|>'),
      { ...F, open: true },
    ],
  ],
  "muse-glimmer": [
    ["a message with no recipient", "<|message|>Yes.<|eot|>", { content: "Yes." }],
    ["a call", ` to=f<|message|>${atem("f")}`, F],
    ["a call by way of its namespace", ` to=f.f<|message|>${atem("f.f")}`, { ...F, open: true }],
    [
      "a call that is addressed to the user",
      ` to=user<|message|>${atem("f")}`,
      { ...F, flaw: "clear", open: true },
    ],
    [
      "a call that is addressed to another tool",
      ` to=g<|message|>${atem("f")}`,
      { content: atem("f"), flaw: "unclear", open: true },
    ],
    ["a call in the reasoning", ` to=self<|message|>${atem("f")}`, { reasoning: atem("f"), open: true }],
    [
      "a call inside an answer",
      ` to=user<|message|>So: ${atem("f")}`,
      { content: `So: ${atem("f")}`, open: true },
    ],
    [
      "no end of a message",
      " to=self<|message|>Hm.<|start|>assistant to=user<|message|>Yes.",
      { ...THOUGHT, flaw: "clear" },
    ],
    asText("no header", "Yes.", { flaw: "unclear" }),
  ],
  llama4: [
    ["a list with no markers", "[f(n=1), g()]", { ...F_AND_G, open: true }],
    ["JSON with no markers", LLAMA_JSON, F],
    ["JSON between the markers", `<|python_start|>${LLAMA_JSON}<|python_end|>`, F],
    [
      "JSON after the markers",
      `<|python_start|><|python_end|>${LLAMA_JSON}{"name": "g", "parameters": {}}`,
      F_AND_G,
    ],
    [
      "text between the markers",
      `<|python_start|>Yes.<|python_end|>${LLAMA_JSON}`,
      { ...F, content: "Yes.", open: true },
    ],
    asText("a list of an undeclared call", "[h(n=1)]"),
    asText("a JSON answer", '{"name": "Ada"}'),
  ],
  olmo3: [
    [
      "Python's literals",
      "<function_calls>f(s='a', maybe=None)</function_calls>",
      f({ s: "a", maybe: null }),
    ],
    ["no closing tag", "<function_calls>f(n=1)\ng()", { ...F_AND_G, flaw: "clear" }],
    asText("a call with no tags", "f(n=1)"),
  ],
  "seed-oss": [
    ["a list as JSON", seed("list", "[1, 2]"), f({ list: [1, 2] })],
    [
      "an object as Python prints it",
      seed("box", "{'pin': '7'}"),
      { ...f({ box: { pin: "7" } }), open: true },
    ],
    ["the same text under a string schema", seed("s", "{'pin': '7'}"), f({ s: "{'pin': '7'}" })],
    ["line breaks around a string", seed("s", "\na\n"), { ...f({ s: "\na\n" }), open: true }],
  ],
  functiongemma: [
    [
      "a call with its stop token",
      "<start_function_call>call:f{s:<escape>a,b}<escape>}<end_function_call><start_function_response>",
      f({ s: "a,b}" }),
    ],
  ],
  "deepseek-dsml": [
    [
      "the spaced tags of V4.1",
      '<｜DSML｜ calls>\n<｜DSML｜ invoke name="f">\n<｜DSML｜ parameter name="n" string="false">1</｜DSML｜ parameter>\n</｜DSML｜ invoke>\n</｜DSML｜ calls>',
      F,
    ],
  ],
  "command-r7b": [
    [
      "the wrapper of Cohere2MoE",
      "Hm.<|END_THINKING|><|START_TEXT|>Yes.<|END_TEXT|>",
      THOUGHT,
      { thinkingOpen: true },
    ],
  ],
  pythonic: [["the markers of Llama 4", "<|python_start|>[f(n=1)]<|python_end|>", F]],
};

describe.each(Object.entries(ROWS))("%s", (id, rows) => {
  it.for(rows)("%s", (row) => expectReading(id, tools, row));
});

it.each([
  ["minimax-m3", "]~b]user\nHi[e~[\n]~b]ai\n"],
  ["minimax-m2", "]~b]user\nHi[e~[\n]~b]ai\n<think>\n"],
  ["kimi-k3", '<|open|>message role="assistant"<|sep|><|open|>think<|sep|>'],
  ["muse-glimmer", "<|start|>user<|message|>Hi<|eot|><|start|>assistant"],
  ["harmony", "<|start|>user<|message|>Hi<|end|><|start|>assistant"],
  ["llama4", "Hi<|eot|><|header_start|>assistant<|header_end|>\n\n"],
  ["seed-oss", "Hi<seed:eos><seed:bos>assistant\n"],
  ["functiongemma", "<start_function_declaration>declaration:f{}<end_function_declaration>"],
])("%s is recognised from a prompt", (id, prompt) => {
  expect(builtinFormats.recognise({ prompt })?.id).toBe(id);
});

it.each(builtinFormats.formats)("$id has a plain answer that is well-formed", (format) => {
  const { reply, malformations } = parseOutput(format, plainAnswer(format, false));
  expect([reply.content, malformations]).toEqual(["OK", []]);
});

it("refuses tags that are nested too deep, without a crash", () => {
  const output = m3("<a>".repeat(5000));
  expect(parseOutput(builtinFormats.get("minimax-m3"), output).malformations[0].message).toMatch(
    /200 levels/,
  );
});
