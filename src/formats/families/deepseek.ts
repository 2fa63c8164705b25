// DeepSeek spells its markers with ｜ (U+FF5C) and ▁ (U+2581), not with | and _.

import type { ParseContext } from "../format.js";
import { type CallScan, callBlock, closing, name } from "../scan/calls.js";
import type { Cursor, Scan } from "../scan/cursor.js";
import { taggedCall } from "../scan/tagged-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";
import { argumentsObject } from "../scan/values.js";

const CALLS_BEGIN = "<｜tool▁calls▁begin｜>";
const CALLS_END = "<｜tool▁calls▁end｜>";
const CALL_BEGIN = "<｜tool▁call▁begin｜>";
const CALL_END = "<｜tool▁call▁end｜>";
const SEPARATOR = "<｜tool▁sep｜>";
const MISSPELT_OPENERS = [
  "<｜tool_calls_begin｜>",
  "<｜tool calls begin｜>",
  "<｜tool\\_calls\\_begin｜>",
  "<｜tool▁calls｜>",
];

const DEEPSEEK_TOKENS = {
  bosToken: "<｜begin▁of▁sentence｜>",
  endTokens: ["<｜end▁of▁sentence｜>"],
  thinking: THINK_TAGS,
} as const;

/** The block that V3.1 and R1 share. They differ only inside a call. */
function callsOf(inside: (cursor: Cursor) => CallScan) {
  function* readCall(cursor: Cursor): CallScan {
    yield* cursor.expect(CALL_BEGIN);
    const call = yield* inside(cursor);
    yield* closing(cursor, CALL_END);
    return call;
  }
  return {
    markers: ["<think>", "</think>", CALLS_BEGIN, CALLS_END, CALL_BEGIN, CALL_END, SEPARATOR],
    callOpeners: [CALLS_BEGIN, ...MISSPELT_OPENERS],
    *readCalls(cursor: Cursor): Scan {
      if (!(yield* cursor.peek(CALLS_BEGIN))) cursor.slip(`${CALLS_BEGIN} is misspelt`);
      yield* cursor.expect(CALLS_BEGIN, ...MISSPELT_OPENERS);
      yield* callBlock(cursor, CALL_BEGIN, () => readCall(cursor), CALLS_END);
    },
  };
}

export const deepseekV31 = turnFormat({
  id: "deepseek-v3.1",
  ...DEEPSEEK_TOKENS,
  templates: [{ file: "deepseek-ai-DeepSeek-V3.1.jinja", model: "deepseek-ai/DeepSeek-V3.1" }],
  recognise: {
    template: /^(?!.*```json).*<｜tool▁sep｜>/s,
    prompt: /^(?!.*｜DSML｜).*<｜Assistant｜><think>(?:<\/think>)?$/s,
    output: /<｜tool▁call▁begin｜>[^<]*<｜tool▁sep｜>\s*\{/,
  },
  ...callsOf(function* (cursor) {
    const tool = yield* name(cursor);
    yield* cursor.layout();
    yield* cursor.expect(SEPARATOR);
    return { name: tool, arguments: yield* argumentsObject(cursor) };
  }),
});

export const deepseekR1 = turnFormat({
  id: "deepseek-r1",
  ...DEEPSEEK_TOKENS,
  templates: [
    {
      file: "deepseek-ai-DeepSeek-R1-Distill-Qwen-32B.jinja",
      model: "deepseek-ai/DeepSeek-R1-Distill-Qwen-32B",
    },
    {
      file: "deepseek-ai-DeepSeek-R1-Distill-Llama-8B.jinja",
      model: "deepseek-ai/DeepSeek-R1-Distill-Llama-8B",
    },
  ],
  recognise: {
    template: /^(?=.*```json).*<｜tool▁sep｜>/s,
    prompt: /<｜Assistant｜><think>\n$/,
    output: /<｜tool▁call▁begin｜>function<｜tool▁sep｜>[^\s{]/,
  },
  ...callsOf(function* (cursor) {
    yield* cursor.expect("function");
    yield* cursor.expect(SEPARATOR);
    const tool = yield* name(cursor);
    yield* cursor.layout();
    yield* cursor.expect("```json");
    const text = yield* argumentsObject(cursor);
    yield* closing(cursor, "```", [CALL_END]);
    return { name: tool, arguments: text };
  }),
});

const DSML = "｜DSML｜";

/** `gap` stands between the token and the name of each tag. */
function dsmlBlock(blockName: string, gap = "") {
  const tag = (tagName: string): string => `${DSML}${gap}${tagName}`;
  const [open, close] = [`<${tag(blockName)}>`, `</${tag(blockName)}>`];
  const invoke = taggedCall({
    call: [`<${tag("invoke")} name="`, '">', `</${tag("invoke")}>`],
    parameter: [`<${tag("parameter")} name="`, `</${tag("parameter")}>`],
    afterKey: ['" string='],
    flags: ['"true">', '"false">'],
    selfClosing: '"/>',
    outerClose: close,
    nextCall: `<${tag("invoke")}`,
  });
  const read = (cursor: Cursor, context: ParseContext): Scan =>
    callBlock(cursor, `<${tag("invoke")}`, () => invoke(cursor, context), close);
  return { open, read };
}

/** Those of V3.2, V4 and V4.1. */
const DSML_BLOCKS = [dsmlBlock("function_calls"), dsmlBlock("tool_calls"), dsmlBlock("calls", " ")];
const DSML_OPENERS = DSML_BLOCKS.map(({ open }) => open);

export const deepseekDsml = turnFormat({
  id: "deepseek-dsml",
  ...DEEPSEEK_TOKENS,
  markers: ["<think>", "</think>", DSML],
  callOpeners: DSML_OPENERS,
  templates: [
    { file: "deepseek-ai-DeepSeek-V3.2.jinja", model: "deepseek-ai/DeepSeek-V3.2" },
    {
      file: "deepseek-ai-DeepSeek-V4.jinja",
      model: "deepseek-ai/DeepSeek-V4-Flash",
      layout: /^(?!.*(?:function_| )calls>)/s,
    },
    { file: "deepseek-ai-DeepSeek-V4.1-Flash.jinja", layout: / calls>/ },
  ],
  recognise: {
    template: /｜DSML｜/,
    prompt: /｜DSML｜.*<｜Assistant｜>(?:<\/?think>)*$/s,
    output: /<｜DSML｜/,
  },
  *readCalls(cursor, context) {
    const opener = yield* cursor.expect(...DSML_OPENERS);
    const block = DSML_BLOCKS.find(({ open }) => open === opener);
    if (block) yield* block.read(cursor, context);
  },
});
