// Outputs that lack a tag or have one too many: what is recovered, and what only looks the same.
import { describe, it } from "vitest";
import { expectReading } from "./readings.js";

const text = { type: "string" };
const tools = [
  {
    name: "sow",
    parameters: { properties: { bed: text, crop: text, note: text }, required: ["bed", "crop"] },
  },
  { name: "mow", parameters: { properties: { lawn: text } } },
  { name: "dig", parameters: { properties: { "depth>1m": text } } },
  { name: "rest", parameters: {} },
];
const calls = (name, args = {}) => ({ calls: [{ name, arguments: args }] });
const MOW = calls("mow", { lawn: "back" });
const SOW = calls("sow", { bed: "east", crop: "leek" });
const GUESSED = { flaw: "clear", open: true };
const unread = (title, output, context) => [title, output, { content: output, flaw: "unclear" }, context];

const qwen = (name, body) => `<tool_call>\n<function=${name}>\n${body}</function>\n</tool_call>`;
const unclosed = (key, value) => `<parameter=${key}>\n${value}\n`;
const closed = (key, value) => `${unclosed(key, value)}</parameter>\n`;
const glm = (key, value) => `<arg_key>${key}</arg_key>\n<arg_value>${value}</arg_value>\n`;
const dsml = (invoke) => `<｜DSML｜tool_calls>\n${invoke}\n</｜DSML｜tool_calls>`;
const HERMES = '<tool_call>{"name":"mow","arguments":{"lawn":"back"}}</tool_call>';
const GEMMA = '<|tool_call>call:mow{lawn:<|"|>back<|"|>}<tool_call|>';
const EMPTY_SECTION = "<|tool_calls_section_begin|><|tool_calls_section_end|>";

const ROWS = {
  "qwen3-coder": [
    ["two closed values", qwen("sow", closed("bed", "east") + closed("crop", "leek")), SOW],
    [
      "an unclosed value before a required parameter",
      qwen("sow", unclosed("bed", "east") + closed("crop", "leek")),
      { ...SOW, ...GUESSED },
    ],
    [
      "an unclosed value before an optional parameter",
      qwen("sow", closed("bed", "east") + unclosed("crop", "leek") + closed("note", "deep")),
      { ...calls("sow", { bed: "east", crop: "leek", note: "deep" }), ...GUESSED },
    ],
    [
      "no closed value at all",
      qwen("sow", unclosed("bed", "east") + unclosed("crop", "leek")),
      { ...SOW, ...GUESSED },
    ],
    [
      "a value that quotes a parameter which the call also has",
      qwen("sow", closed("bed", "a\n<parameter=crop>\nb") + closed("crop", "leek")),
      { ...calls("sow", { bed: "a\n<parameter=crop>\nb", crop: "leek" }), open: true },
    ],
    [
      "a value that quotes an undeclared parameter",
      qwen("mow", closed("lawn", "a\n<parameter=other>\nb")),
      { ...calls("mow", { lawn: "a\n<parameter=other>\nb" }), open: true },
    ],
    [
      "an optional parameter that is mentioned within a line",
      qwen("sow", closed("bed", "east") + closed("crop", "see <parameter=note>")),
      { ...calls("sow", { bed: "east", crop: "see <parameter=note>" }), open: true },
    ],
    ["an unclosed last value", qwen("mow", unclosed("lawn", "back")), { ...MOW, ...GUESSED }],
    unread("the same, where a limit cut the output", qwen("mow", unclosed("lawn", "back")), {
      cutOff: true,
    }),
    unread(
      "a value that ends in only one closing tag",
      "<tool_call>\n<function=mow>\n<parameter=lawn>\na</function>",
    ),
    [
      "no end of the function",
      `<tool_call>\n<function=mow>\n${closed("lawn", "back")}</tool_call>`,
      { ...MOW, flaw: "clear" },
    ],
  ],
  "minimax-m2": [
    [
      "an unclosed value before a required parameter",
      '<minimax:tool_call>\n<invoke name="sow">\n<parameter name="bed">east\n<parameter name="crop">leek</parameter>\n</invoke>\n</minimax:tool_call>',
      { ...SOW, ...GUESSED },
    ],
  ],
  glm: [
    [
      "an angle bracket in a key",
      `<tool_call>dig\n${glm("depth>1m", "no")}</tool_call>`,
      calls("dig", { "depth>1m": "no" }),
    ],
    [
      "no last marker, after every declared key",
      `<tool_call>mow\n${glm("lawn", "back")}`,
      { ...MOW, flaw: "clear" },
    ],
    unread("the same, where a limit cut the output", `<tool_call>mow\n${glm("lawn", "back")}`, {
      cutOff: true,
    }),
    unread(
      "no last marker, where a key may still come",
      `<tool_call>sow\n${glm("bed", "east")}${glm("crop", "leek")}`,
    ),
    [
      "no last marker before the next call",
      `<tool_call>sow\n${glm("bed", "east")}${glm("crop", "leek")}<tool_call>mow\n${glm("lawn", "back")}</tool_call>`,
      { calls: [...SOW.calls, ...MOW.calls], flaw: "clear" },
    ],
  ],
  "deepseek-dsml": [
    ["a call with both its tags", dsml('<｜DSML｜invoke name="rest"></｜DSML｜invoke>'), calls("rest")],
    ["a call that closes itself", dsml('<｜DSML｜invoke name="rest"/>'), { ...calls("rest"), ...GUESSED }],
  ],
  gemma4: [
    ["one closing marker", GEMMA, MOW],
    ["a doubled closing marker", `${GEMMA}<tool_call|>`, { ...MOW, ...GUESSED }],
    ["a named channel", "<|channel>thought\nHm.<channel|>Yes.", { reasoning: "Hm.", content: "Yes." }],
    [
      "a channel with no name",
      "<|channel>Hm.<channel|>Yes.",
      { reasoning: "Hm.", content: "Yes.", ...GUESSED },
    ],
    [
      "the same, where the thinking is taken to be open",
      "<|channel>Hm.<channel|>Yes.",
      { reasoning: "Hm.", content: "Yes.", ...GUESSED },
      { thinkingOpen: true },
    ],
  ],
  "kimi-k2": [["an empty section", `Yes.${EMPTY_SECTION}`, { content: "Yes.", ...GUESSED }]],
  mistral: [
    ["thinking in plain tags", "<think>Hm.</think>Yes.", { reasoning: "Hm.", content: "Yes.", open: true }],
    ["plain tags in an answer", "Write <think> and </think>.", { content: "Write <think> and </think>." }],
    [
      "plain tags in its own thinking",
      "<think>a</think>[/THINK]Yes.",
      { reasoning: "<think>a</think>", content: "Yes." },
      { thinkingOpen: true },
    ],
  ],
  hermes: [
    [
      "text on both sides of a call",
      `I mow ${HERMES} and rest.`,
      { ...MOW, content: "I mow  and rest.", open: true },
    ],
    ["text only before a call", `I mow.\n${HERMES}\n`, { ...MOW, content: "I mow." }],
    ["a doubled closing marker", `${HERMES}\n</tool_call>`, { ...MOW, ...GUESSED }],
  ],
};

describe.each(Object.entries(ROWS))("%s", (id, rows) => {
  it.for(rows)("%s", (row) => expectReading(id, tools, row));
});
