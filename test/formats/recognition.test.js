// A template is known by what it writes. These small ones write a call as each family does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { reference } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

const eachArgument = (text) => `{% for key, value in call.arguments | items %}${text}{% endfor %}`;
const COMMA = "{% if not loop.last %},{% endif %}";
const BARE = "{{ value if value is string else value | tojson }}";
const PYTHON_CALL = `{{ call.name }}(${eachArgument(`{{ key }}={{ value | tojson }}${COMMA}`)})`;

/** The text of one call, the token that ends a turn, and any text before an answer. */
const CALLS = {
  "kimi-k3": [
    `<|open|>tools<|sep|><|open|>call tool="{{ call.name }}"<|sep|>${eachArgument(`<|open|>argument key="{{ key }}" type="{{ 'string' if value is string else 'number' }}"<|sep|>${BARE}<|close|>argument<|sep|>`)}<|close|>call<|sep|><|close|>tools<|sep|>`,
    "<|end_of_msg|>",
  ],
  "muse-glimmer": [
    `{% if entry.function.name != message.tool_calls[0].function.name %}<|eom|><|start|>assistant{% endif %} to={{ call.name }}<|message|><atem:function_calls><atem:invoke name="{{ call.name }}">${eachArgument(`<atem:parameter name="{{ key }}">${BARE}</atem:parameter>`)}</atem:invoke></atem:function_calls>`,
    "<|eot|>",
    " to=user<|message|>",
  ],
  "deepseek-dsml": [
    `<｜DSML｜ calls><｜DSML｜ invoke name="{{ call.name }}">${eachArgument(`<｜DSML｜ parameter name="{{ key }}" string="{{ 'true' if value is string else 'false' }}">${BARE}</｜DSML｜ parameter>`)}</｜DSML｜ invoke></｜DSML｜ calls>`,
    "<｜end▁of▁sentence｜>",
  ],
  llama4: [
    '<|python_start|><|python_end|>{"name": "{{ call.name }}", "parameters": {{ call.arguments | tojson }} }',
    "<|eot|>",
  ],
  olmo3: [`<function_calls>${PYTHON_CALL}</function_calls>`, "<|im_end|>"],
  functiongemma: [
    `<start_function_call>call:{{ call.name }}{{ '{' }}${eachArgument(`{{ key }}:{{ '<escape>' ~ value ~ '<escape>' if value is string else value | tojson }}${COMMA}`)}}<end_function_call>`,
    "<end_of_turn>",
  ],
};

const templateWith = (call, end, beforeAnswer = "") =>
  `{{ tools | tojson }}{% for message in messages %}<|role|>{{ message.role }}<|body|>{% if message.role == 'assistant' and message.content %}${beforeAnswer}{% endif %}{{ message.content }}{% for entry in message.tool_calls or [] %}{% set call = entry.function %}${call}{% endfor %}${end}{% endfor %}{% if add_generation_prompt %}<|role|>assistant<|body|>{% endif %}`;

it.each(Object.entries(CALLS))("a template that writes calls as %s does is recognised", (id, texts) => {
  expect(builtinFormats.recognise({ template: templateWith(...texts) })?.id).toBe(id);
});

it.each([
  ["hermes", "<tool_call>"],
  ["minimax-m3", "]<]minimax[>[<tool_call>"],
  [undefined, "<tool_call> or <tool_calls>"],
])("a template that cannot be rendered is taken for %s if it holds %s", (id, text) => {
  expect(builtinFormats.recognise({ template: `${text}{% broken %}` })?.id).toBe(id);
});

describeWith([reference], "a publisher's template", () => {
  it.each([
    ["MiniMax-M3", "minimax-m3"],
    ["ByteDance-Seed-OSS", "seed-oss"],
    ["Cohere2MoE", "command-r7b"],
  ])("%s is recognised as %s", (name, id) => {
    const template = readFileSync(join(reference.path, "more-templates", `${name}.jinja`), "utf8");
    expect(builtinFormats.recognise({ template })?.id).toBe(id);
  });
});
