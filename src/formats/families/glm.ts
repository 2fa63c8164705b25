import { call } from "../scan/calls.js";
import { taggedCall } from "../scan/tagged-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

const readCall = taggedCall({
  call: ["<tool_call>", "", "</tool_call>"],
  parameter: ["<arg_key>", "</arg_value>"],
  afterKey: ["</arg_key>", "<arg_value>"],
  nextCall: "<tool_call>",
});

export const glm = turnFormat({
  id: "glm",
  markers: ["think", "tool_call", "arg_key", "arg_value"].flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
  bosToken: "[gMASK]",
  // A turn ends with the token of the role that comes next.
  endTokens: ["<|user|>", "<|observation|>"],
  thinking: THINK_TAGS,
  callOpeners: ["<tool_call>"],
  callCloser: "</tool_call>",
  templates: [
    { file: "GLM-4.6.jinja", model: "zai-org/GLM-4.6" },
    { file: "GLM-4.7-Flash.jinja", model: "zai-org/GLM-4.7-Flash", layout: /<\/arg_key><arg_value>/ },
  ],
  recognise: {
    template: /<arg_key>/,
    prompt: /^\[gMASK\]<sop>|<arg_key>\{arg-key-1\}/,
    output: /<tool_call>[^\s<{[]+\s*(?:<arg_key>|<\/tool_call>)/,
  },
  readCalls: (cursor, context) => call(cursor, readCall(cursor, context)),
});
