// What only one format can do, or get wrong. Output and expectation are both written out.
import { call, OVEN, TRAIN } from "./tools.js";

const ARGS = '{"station": "Leiden"}';
const MALFORMED = ["malformed-output"];
const ISSUES = "https://github.com/ggml-org/llama.cpp/issues";

const train = (title, output, more) => ({ title, output, expect: { tool_calls: [TRAIN] }, ...more });
const lenient = (title, output, more) =>
  train(title, output, { expect: { tool_calls: [TRAIN], findings: MALFORMED }, ...more });
const unclosed = (output, more) =>
  train("The model calls a tool and stops without closing its thinking", output, {
    tags: ["reasoning"],
    thinking_open: true,
    ...more,
  });

const deepseekCall = `<｜tool▁call▁begin｜>next_train<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`;
const dsmlCall = (tag) =>
  `\n\n<｜DSML｜${tag}>\n<｜DSML｜invoke name="next_train">\n<｜DSML｜parameter name="station" string="true">Leiden</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜${tag}>`;
const qwenFunction =
  "<function=next_train>\n<parameter=station>\nLeiden\n</parameter>\n</function>\n</tool_call>";
const hermesCall = `<tool_call>\n{"name": "next_train", "arguments": ${ARGS}}\n</tool_call>`;
const kimiCall = (id) =>
  `<|tool_calls_section_begin|><|tool_call_begin|>${id}<|tool_call_argument_begin|>${ARGS}<|tool_call_end|><|tool_calls_section_end|>`;

/** The outputs are as the model wrote them, for the live suite's question of the same name. */
const ofGranite = (title, output, ...tool_calls) => ({
  title: `A real model's output: ${title}`,
  tags: ["real-output"],
  source: "ibm-granite/granite-4.0-350m, Q8_0, at temperature 0",
  output,
  expect: { content: "", reasoning_content: "", tool_calls },
});

export const VARIANTS = {
  harmony: {
    "header-no-space": train(
      "No space before the constraint",
      `<|channel|>commentary to=functions.next_train<|constrain|>json<|message|>${ARGS}`,
    ),
    "header-no-constraint": train(
      "A header with no constraint",
      `<|channel|>commentary to=functions.next_train<|message|>${ARGS}`,
    ),
    "header-recipient-first": train(
      "The recipient before the channel",
      ` to=functions.next_train<|channel|>commentary <|constrain|>json<|message|>${ARGS}`,
    ),
    "header-as-in-history": train(
      "The header that the template writes",
      ` to=functions.next_train<|channel|>commentary json<|message|>${ARGS}`,
    ),
    "call-on-analysis": train(
      "A call on the analysis channel",
      `<|channel|>analysis to=functions.next_train <|constrain|>json<|message|>${ARGS}`,
    ),
    "bare-recipient": lenient(
      "The recipient lacks its functions. prefix",
      `<|channel|>analysis<|message|>Look it up.<|end|><|start|>assistant<|channel|>commentary to=next_train json<|message|>${ARGS}`,
    ),
    "cut-off-reasoning": {
      title: "A token limit ends the analysis",
      output: "<|channel|>analysis<|message|>First I should",
      cut_off: true,
      tags: ["cut-off"],
      expect: { content: "", reasoning_content: "First I should", tool_calls: [], finish_reason: "length" },
    },
  },
  "deepseek-v3.1": {
    "call-in-unclosed-think": unclosed(`The timetable will know.<｜tool▁calls▁begin｜>${deepseekCall}`),
    "text-and-two-calls": {
      title: "Text, then two calls in one block",
      output: `On it.<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>set_oven<｜tool▁sep｜>{"celsius": 180}<｜tool▁call▁end｜>${deepseekCall}`,
      expect: { content: "On it.", reasoning_content: "", tool_calls: [OVEN, TRAIN] },
    },
    "arguments-over-lines": train(
      "Arguments that span lines",
      '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>next_train<｜tool▁sep｜>{\n  "station": "Leiden"\n}<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    ),
    "cut-off-reasoning": {
      title: "A token limit ends the thinking",
      thinking_open: true,
      output: "First I should",
      cut_off: true,
      tags: ["cut-off"],
      expect: { tool_calls: [], finish_reason: "length", findings: MALFORMED },
    },
  },
  "deepseek-r1": {
    "fence-on-same-line": train(
      "No line break before the closing fence",
      `Look it up.\n</think>\n\n<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train\n\`\`\`json\n${ARGS}\`\`\`<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
      { thinking_open: true },
    ),
  },
  "deepseek-dsml": {
    "v4-outer-tag": train("The outer tag of V4", `Look it up.</think>${dsmlCall("tool_calls")}`, {
      template: "deepseek-ai-DeepSeek-V4.jinja",
      thinking_open: true,
    }),
    "call-in-unclosed-think": unclosed(`Look it up.${dsmlCall("function_calls")}`),
  },
  hermes: {
    "real-code-argument": ofGranite(
      "code",
      `<tool_call>\n{"name": "write_file", "arguments": {"path": "tabs.py", "text": "def split(line):\\n    return line.split('\\t')"}}\n</tool_call>`,
      call("write_file", { path: "tabs.py", text: "def split(line):\n    return line.split('\t')" }),
    ),
    "real-parallel-calls": ofGranite(
      "two calls",
      '<tool_call>\n{"name": "next_train", "arguments": {"station": "Leiden"}}\n</tool_call>\n<tool_call>\n{"name": "set_oven", "arguments": {"celsius": 180}}\n</tool_call>',
      TRAIN,
      OVEN,
    ),
    "real-unicode-argument": ofGranite(
      "escaped and plain Unicode in one string",
      '<tool_call>\n{"name": "post_note", "arguments": {"text": "Gr\\u00e4\\u00fc\\u00e4 aus 東京 \\ud83c\\udf1f"}}\n</tool_call>',
      call("post_note", { text: "Gräüä aus 東京 🌟" }),
    ),
    "no-thinking-model": train("A call from a model that does not reason", hermesCall, {
      template: "Qwen-Qwen2.5-7B-Instruct.jinja",
    }),
    "thinking-open": train(
      "A call after thinking that the prompt opened",
      `Look it up.\n</think>\n\n${hermesCall}`,
      { template: "Qwen-QwQ-32B.jinja", thinking_open: true, tags: ["thinking-open"] },
    ),
    "last-tag-missing": lenient(
      "Complete JSON without the closing tag",
      hermesCall.replace("\n</tool_call>", ""),
    ),
    "untagged-json": {
      title: "JSON in prose is no call",
      source: `${ISSUES}/18183`,
      output: `Send {"name": "next_train", "arguments": ${ARGS}} to get it.`,
      expect: { content: `Send {"name": "next_train", "arguments": ${ARGS}} to get it.`, tool_calls: [] },
    },
  },
  "qwen3-coder": {
    "call-in-unclosed-think": unclosed(`Look it up.\n\n<tool_call>\n${qwenFunction}`, {
      template: "Qwen3.5-4B.jinja",
      source: `${ISSUES}/21118`,
    }),
    "trailing-line-break": train(
      "Nemotron ends its call with a line break",
      `Look it up.\n</think>\n<tool_call>\n${qwenFunction}\n`,
      { template: "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.jinja", thinking_open: true },
    ),
    "indented-line": {
      title: "A single indented line keeps all its spaces",
      tags: ["code"],
      output:
        "<tool_call>\n<function=post_note>\n<parameter=text>\n    yield row\n</parameter>\n</function>\n</tool_call>",
      expect: { tool_calls: [call("post_note", { text: "    yield row" })] },
    },
    "blank-first-line": {
      title: "Only one line break at each end belongs to the tags",
      tags: ["code"],
      output:
        "<tool_call>\n<function=post_note>\n<parameter=text>\n\nsecond line\n\n</parameter>\n</function>\n</tool_call>",
      expect: { tool_calls: [call("post_note", { text: "\nsecond line\n" })] },
    },
  },
  llama3: {
    "python-tag": train(
      "The call follows the python tag",
      `<|python_tag|>{"name": "next_train", "parameters": ${ARGS}}`,
    ),
  },
  "mistral-nemo": {
    "no-id": train("A call without an id", `[TOOL_CALLS][{"name": "next_train", "arguments": ${ARGS}}]`),
  },
  mistral: {
    "call-id": train("The call id of Small 3.2", `[TOOL_CALLS]next_train[CALL_ID]Kq7mT2xB0[ARGS]${ARGS}`, {
      template: "Mistral-Small-3.2-24B-Instruct-2506.jinja",
    }),
  },
  glm: {
    "one-line-layout": train(
      "The layout of 4.7, after open thinking",
      "Look it up.</think><tool_call>next_train<arg_key>station</arg_key><arg_value>Leiden</arg_value></tool_call>",
      { template: "GLM-4.7-Flash.jinja", thinking_open: true, tags: ["thinking-open"] },
    ),
  },
  "kimi-k2": {
    "later-id": train("Ids count across the conversation", kimiCall("functions.next_train:17")),
    "call-in-unclosed-think": unclosed(`<think>Look it up.${kimiCall("functions.next_train:0")}`, {
      thinking_open: false,
    }),
  },
  gemma4: {
    "empty-thought": {
      title: "An empty thought before the answer",
      output: "<|channel>thought\n<channel|>All day.",
      thinks: true,
      expect: { content: "All day.", reasoning_content: "", tool_calls: [] },
    },
  },
  pythonic: {
    "single-quotes": train(
      "Single quotes, as the template writes them",
      "<|tool_call_start|>[next_train(station='Leiden')]<|tool_call_end|>",
    ),
  },
};

/** These have no output: they ask a real model. */
