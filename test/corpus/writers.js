// Writes a turn in each format, from the formats' facts alone. Nothing here uses our parsers, so what it
// writes can serve as their test.
import { stringify } from "lossless-json";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function jsonType(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" ? "number" : typeof value;
}

/** Spaced as Python's json.dumps spaces it. `leaf` and `key` let other literal syntaxes share the layout. */
function literal(value, { leaf = stringify, key = stringify, space = " " } = {}) {
  const write = (item) => literal(item, { leaf, key, space });
  if (Array.isArray(value)) return `[${value.map(write).join(`,${space}`)}]`;
  if (!isObject(value)) return leaf(value);
  const members = Object.entries(value).map(([name, item]) => `${key(name)}:${space}${write(item)}`);
  return `{${members.join(`,${space}`)}}`;
}

const json = (value) => literal(value);
const bare = (value) => (typeof value === "string" ? value : json(value));
const each = (items, write, separator = "") => items.map(write).join(separator);
const eachArgument = (call, write, separator = "") =>
  each(Object.entries(call.arguments), ([key, value]) => write(key, value), separator);
const some = (items, text) => (items.length > 0 ? text : "");
const parts = (separator, ...texts) => texts.filter(Boolean).join(separator);
const callObject = ({ name, arguments: args }) => ({ name, arguments: args });

const PYTHON_WORDS = new Map([
  [true, "True"],
  [false, "False"],
  [null, "None"],
]);
const python = (value) => literal(value, { leaf: (item) => PYTHON_WORDS.get(item) ?? stringify(item) });
const pythonCall = (call, write = python) =>
  `${call.name}(${eachArgument(call, (key, value) => `${key}=${write(value)}`, ", ")})`;
const pythonList = (calls) => `[${each(calls, (call) => pythonCall(call), ", ")}]`;
const gemma = (value, quote = '<|"|>') =>
  literal(value, {
    leaf: (item) => (typeof item === "string" ? quote + item + quote : stringify(item)),
    key: String,
    space: "",
  });

const deepseekBlock = (calls, write, separator) =>
  some(
    calls,
    `<｜tool▁calls▁begin｜>${each(calls, (call) => `<｜tool▁call▁begin｜>${write(call)}<｜tool▁call▁end｜>`, separator)}<｜tool▁calls▁end｜>`,
  );

const dsmlInvoke = (call) =>
  `<｜DSML｜invoke name="${call.name}">\n${eachArgument(call, (key, value) => `<｜DSML｜parameter name="${key}" string="${typeof value === "string"}">${bare(value)}</｜DSML｜parameter>\n`)}</｜DSML｜invoke>\n`;

const harmonyMessage = (header, body) => `<|channel|>${header}<|message|>${body}`;

const M3 = "]<]minimax[>[";
const m3Element = (tag, value) => `${M3}<${tag}>${m3Body(value)}${M3}</${tag}>`;

function m3Body(value) {
  if (Array.isArray(value)) return each(value, (item) => m3Element("item", item));
  if (isObject(value)) return each(Object.entries(value), ([key, item]) => m3Element(key, item));
  return value === null ? "" : bare(value);
}

const k3Element = (tag, attributes, body) =>
  `<|open|>${tag}${attributes}<|sep|>${body}<|close|>${tag}<|sep|>`;
const k3Argument = (key, value) =>
  k3Element("argument", ` key="${key}" type="${jsonType(value)}"`, bare(value));
const k3Call = (call, index) =>
  k3Element("call", ` tool="${call.name}" index="${index + 1}"`, eachArgument(call, k3Argument));

const NEXT_MUSE_MESSAGE = "<|eom|><|start|>assistant";
const museCall = (call) =>
  ` to=${call.name}<|message|><atem:function_calls>\n<atem:invoke name="${call.name}">\n${eachArgument(call, (key, value) => `<atem:parameter name="${key}">${bare(value)}</atem:parameter>\n`)}</atem:invoke>\n</atem:function_calls>`;

const seedCall = (call) =>
  `<seed:tool_call>\n<function=${call.name}>\n${eachArgument(call, (key, value) => `<parameter=${key}>${bare(value)}</parameter>\n`)}</function>\n</seed:tool_call>`;

/**
 * `think` writes the reasoning and `say` the rest of the turn. `opens` means that the prompt opens the think
 * block. `unwritable` lists what a string cannot hold. `template` and `thinkingTemplate` replace the default.
 * `ofOtherModels` lists markers that the default template's model lacks, which its cases therefore do not quote.
 */
export const WRITERS = {
  harmony: {
    oneCall: true,
    think: (text) => `${harmonyMessage("analysis", text)}<|end|><|start|>assistant`,
    say: (content, [call]) =>
      call
        ? parts(
            "<|end|><|start|>assistant",
            content && harmonyMessage("commentary", content),
            harmonyMessage(
              `commentary to=functions.${call.name} <|constrain|>json`,
              stringify(call.arguments),
            ),
          )
        : harmonyMessage("final", content),
  },
  "deepseek-v3.1": {
    opens: true,
    think: (text) => `${text}</think>`,
    say: (content, calls) =>
      content + deepseekBlock(calls, (call) => `${call.name}<｜tool▁sep｜>${json(call.arguments)}`),
  },
  "deepseek-r1": {
    opens: true,
    alwaysThinks: true,
    noThinkingAfterResult: true,
    think: (text) => `${text}\n</think>\n\n`,
    say: (content, calls) =>
      content +
      deepseekBlock(
        calls,
        (call) => `function<｜tool▁sep｜>${call.name}\n\`\`\`json\n${json(call.arguments)}\n\`\`\``,
        "\n",
      ),
  },
  "deepseek-dsml": {
    opens: true,
    unwritable: ["</｜DSML｜parameter>"],
    ofOtherModels: ["<｜DSML｜ calls>"],
    think: (text) => `${text}</think>`,
    say: (content, calls) =>
      content +
      some(calls, `\n\n<｜DSML｜function_calls>\n${each(calls, dsmlInvoke)}</｜DSML｜function_calls>`),
  },
  hermes: {
    think: (text) => `<think>\n${text}\n</think>\n\n`,
    say: (content, calls) =>
      parts("\n", content, ...calls.map((call) => `<tool_call>\n${json(callObject(call))}\n</tool_call>`)),
  },
  "qwen3-coder": {
    opens: true,
    draftIsCall: true,
    thinkingTemplate: "Qwen3.5-4B.jinja",
    unwritable: ["</parameter>"],
    think: (text) => `${text}\n</think>\n\n`,
    say: (content, calls) =>
      parts(
        "\n\n",
        content,
        each(
          calls,
          (call) =>
            `<tool_call>\n<function=${call.name}>\n${eachArgument(call, (key, value) => `<parameter=${key}>\n${bare(value)}\n</parameter>\n`)}</function>\n</tool_call>`,
          "\n",
        ),
      ),
  },
  llama3: {
    oneCall: true,
    refusesParallelHistory: true,
    callAlone: true,
    say: (content, [call]) => (call ? json({ name: call.name, parameters: call.arguments }) : content),
  },
  "mistral-nemo": {
    callAlone: true,
    say: (content, calls) =>
      content +
      some(
        calls,
        `[TOOL_CALLS]${json(calls.map((call, index) => ({ ...callObject(call), id: `Kq7mT2xB${index}` })))}`,
      ),
  },
  mistral: {
    think: (text) => `[THINK]${text}[/THINK]`,
    say: (content, calls) =>
      content + each(calls, (call) => `[TOOL_CALLS]${call.name}[ARGS]${json(call.arguments)}`),
  },
  glm: {
    unwritable: ["</arg_value>"],
    think: (text) => `\n<think>${text}</think>`,
    say: (content, calls) =>
      (content && `\n${content}`) +
      each(
        calls,
        (call) =>
          `\n<tool_call>${call.name}\n${eachArgument(call, (key, value) => `<arg_key>${key}</arg_key>\n<arg_value>${bare(value)}</arg_value>\n`)}</tool_call>`,
      ),
  },
  "kimi-k2": {
    draftIsCall: true,
    template: "Kimi-K2-Instruct.jinja",
    thinkingTemplate: "Kimi-K2-Thinking.jinja",
    think: (text) => `<think>${text}</think>`,
    say: (content, calls) =>
      content +
      some(
        calls,
        `<|tool_calls_section_begin|>${each(calls, (call, index) => `<|tool_call_begin|>functions.${call.name}:${index}<|tool_call_argument_begin|>${json(call.arguments)}<|tool_call_end|>`)}<|tool_calls_section_end|>`,
      ),
  },
  "minimax-m2": {
    opens: true,
    alwaysThinks: true,
    unwritable: ["</parameter>"],
    think: (text) => `${text}\n</think>\n\n`,
    say: (content, calls) =>
      parts(
        "\n",
        content,
        some(
          calls,
          `<minimax:tool_call>\n${each(calls, (call) => `<invoke name="${call.name}">\n${eachArgument(call, (key, value) => `<parameter name="${key}">${bare(value)}</parameter>\n`)}</invoke>\n`)}</minimax:tool_call>`,
        ),
      ),
  },
  gemma4: {
    unwritable: ['<|"|>'],
    think: (text) => `<|channel>thought\n${text}\n<channel|>`,
    say: (content, calls) =>
      content + each(calls, (call) => `<|tool_call>call:${call.name}${gemma(call.arguments)}<tool_call|>`),
  },
  "command-r7b": {
    ofOtherModels: ["<|START_TEXT|>", "<|END_TEXT|>"],
    callAlone: true,
    think: (text) => `<|START_THINKING|>${text}<|END_THINKING|>`,
    say: (content, calls) =>
      calls.length > 0
        ? `<|START_ACTION|>[\n${each(calls, (call, index) => `    ${json({ tool_call_id: String(index), tool_name: call.name, parameters: call.arguments })}`, ",\n")}\n]<|END_ACTION|>`
        : `<|START_RESPONSE|>${content}<|END_RESPONSE|>`,
  },
  granite: {
    callAlone: true,
    think: (text) => `<think>${text}</think>`,
    say: (content, calls, reasoning) => {
      if (calls.length > 0) return `<|tool_call|>${json(calls.map(callObject))}`;
      return reasoning ? `<response>${content}</response>` : content;
    },
  },
  "functionary-v3.2": {
    say: (content, calls) =>
      parts(
        ">>>",
        content && `all\n${content}`,
        ...calls.map((call) => `${call.name}\n${json(call.arguments)}`),
      ),
  },
  pythonic: {
    ofOtherModels: ["<|python_start|>"],
    think: (text) => `<think>${text}</think>`,
    say: (content, calls) =>
      content + some(calls, `<|tool_call_start|>${pythonList(calls)}<|tool_call_end|>`),
  },
  "minimax-m3": {
    noCases: true,
    unwritable: [M3],
    think: (text) => `<mm:think>${text}</mm:think>`,
    say: (content, calls) =>
      content +
      some(
        calls,
        `${M3}<tool_call>\n${each(calls, (call) => `${M3}<invoke name="${call.name}">${m3Body(call.arguments)}${M3}</invoke>\n`)}${M3}</tool_call>`,
      ),
  },
  "kimi-k3": {
    noCases: true,
    opens: true,
    unwritable: ["<|close|>"],
    think: (text) => `${text}<|close|>think<|sep|><|open|>response<|sep|>`,
    say: (content, calls) =>
      `${content}<|close|>response<|sep|>${some(calls, k3Element("tools", "", each(calls, k3Call)))}<|close|>message<|sep|>`,
  },
  "muse-glimmer": {
    noCases: true,
    unwritable: ["</atem:parameter>"],
    think: (text) => ` to=self<|message|>${text}${NEXT_MUSE_MESSAGE}`,
    say: (content, calls) =>
      parts(NEXT_MUSE_MESSAGE, content && ` to=user<|message|>${content}`, ...calls.map(museCall)),
  },
  llama4: {
    noCases: true,
    say: (content, calls) => content + some(calls, `<|python_start|>${pythonList(calls)}<|python_end|>`),
  },
  olmo3: {
    noCases: true,
    opens: true,
    think: (text) => `${text}</think>`,
    say: (content, calls) =>
      content +
      some(calls, `<function_calls>${each(calls, (call) => pythonCall(call, json), "\n")}</function_calls>`),
  },
  "seed-oss": {
    noCases: true,
    unwritable: ["</parameter>"],
    think: (text) => `<seed:think>${text}</seed:think>`,
    say: (content, calls) => parts("\n", content, ...calls.map(seedCall)),
  },
  functiongemma: {
    noCases: true,
    unwritable: ["<escape>"],
    say: (content, calls) =>
      content +
      each(
        calls,
        (call) =>
          `<start_function_call>call:${call.name}${gemma(call.arguments, "<escape>")}<end_function_call>`,
      ),
  },
};

/** The others get their cases from a user's template, since few users have a copy of theirs. */
export const FORMATS_WITH_CASES = Object.keys(WRITERS).filter((id) => !WRITERS[id].noCases);

/** Whether a format can express a turn at all. */
export function canWrite(writer, { reasoning = "", content = "", calls = [] }) {
  return !(
    (reasoning && !writer.think) ||
    (calls.length > 1 && writer.oneCall) ||
    (content && calls.length > 0 && writer.callAlone)
  );
}

export function write(writer, { reasoning = "", content = "", calls = [] }) {
  return {
    output: (reasoning && writer.think(reasoning)) + writer.say(content, calls, reasoning),
    thinkingOpen: Boolean(reasoning && writer.opens),
  };
}
