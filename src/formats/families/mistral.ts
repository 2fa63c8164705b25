import { type CallScan, call, name } from "../scan/calls.js";
import type { Cursor } from "../scan/cursor.js";
import { jsonCallList } from "../scan/json-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";
import { argumentsObject } from "../scan/values.js";

const CALLS = "[TOOL_CALLS]";

export const mistralNemo = turnFormat({
  id: "mistral-nemo",
  markers: [CALLS],
  endTokens: ["</s>"],
  callOpeners: [CALLS],
  templates: [
    { file: "mistralai-Mistral-Nemo-Instruct-2407.jinja", model: "mistralai/Mistral-Nemo-Instruct-2407" },
  ],
  recognise: { template: /\[TOOL_CALLS\] ?\[/, output: /\[TOOL_CALLS\]\s*\[/ },
  readCalls: jsonCallList([CALLS]),
});

function* readCall(cursor: Cursor): CallScan {
  yield* cursor.expect(CALLS);
  yield* cursor.layout();
  const tool = yield* name(cursor);
  const id = (yield* cursor.accept("[CALL_ID]")) && (yield* cursor.run(/[\w-]*/y));
  if (!(yield* cursor.accept("[ARGS]"))) cursor.slip("[ARGS] is missing");
  return { name: tool, arguments: yield* argumentsObject(cursor), id: id || undefined };
}

export const mistral = turnFormat({
  id: "mistral",
  markers: ["[THINK]", "[/THINK]", CALLS, "[CALL_ID]", "[ARGS]"],
  endTokens: ["</s>"],
  // The first Magistral has no tokens for thinking, and writes plain tags.
  thinking: { open: "[THINK]", close: "[/THINK]", recurs: true, otherTags: THINK_TAGS },
  callOpeners: [CALLS],
  templates: [
    {
      file: "mistralai-Ministral-3-14B-Reasoning-2512.jinja",
      model: "mistralai/Ministral-3-14B-Reasoning-2512",
    },
    {
      file: "Mistral-Small-3.2-24B-Instruct-2506.jinja",
      model: "mistralai/Mistral-Small-3.2-24B-Instruct-2506",
      layout: /\[CALL_ID\]/,
    },
    { file: "unsloth-mistral-Devstral-Small-2507.jinja", model: "unsloth/Devstral-Small-2507" },
  ],
  recognise: { template: /\[ARGS\]/, output: /\[TOOL_CALLS\]\s*[^\s[]|^\s*\[THINK\]/ },
  readCalls: (cursor) => call(cursor, readCall(cursor)),
});
