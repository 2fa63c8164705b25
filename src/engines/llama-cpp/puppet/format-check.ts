// A template only suggests a format. The server's own rendering of a call shows whether that is the right one.

import { readTool } from "../../../core/request.js";
import type { Format } from "../../../formats/format.js";
import { parseOutput } from "../../../formats/parser.js";
import { anyOf } from "../../../util/text.js";
import type { LlamaClient } from "../server/client.js";

const [QUESTION, NAME, RESULT] = ["ProbeQuestion", "probe_tool", "ProbeResult"];
const ARGUMENTS = '{"word":"ProbeValue"}';
/** Nine letters and digits, since Mistral's templates refuse any other id. */
const ID = "probe0001";

const parameters = { type: "object", properties: { word: { type: "string", description: "A word" } } };
const TOOL = { type: "function", function: { name: NAME, description: "A probe", parameters } };
const REQUEST = {
  tools: [TOOL],
  messages: [
    { role: "user", content: QUESTION },
    {
      role: "assistant",
      content: "",
      tool_calls: [{ id: ID, type: "function", function: { name: NAME, arguments: ARGUMENTS } }],
    },
    { role: "tool", tool_call_id: ID, content: RESULT },
  ],
};

/** Builds that do not know a template write earlier calls in this JSON of their own. */
const GENERIC_CALL = /\{\s*"tool_calls"\s*:/;

/** Undefined where the rendering shows no call as the template writes it, and so settles nothing. */
export async function formatReadsRenderedCall(
  client: LlamaClient,
  format: Format,
): Promise<boolean | undefined> {
  const prompt = (await client.prompt(REQUEST)) ?? "";
  const [start, end] = [prompt.lastIndexOf(QUESTION), prompt.lastIndexOf(RESULT)];
  // Some builds encode earlier arguments twice, which is no part of the format.
  const turn = prompt.slice(start, end).replace(JSON.stringify(ARGUMENTS), ARGUMENTS);
  if (start < 0 || end < 0 || !turn.includes(NAME) || GENERIC_CALL.test(turn)) return undefined;

  // In some formats a call counts only at the start of the output.
  const openers = [...turn.matchAll(new RegExp(anyOf(format.callOpeners), "g"))].map(({ index }) => index);
  return [0, ...openers].some((offset) => {
    const { calls } = parseOutput(format, turn.slice(offset), { tools: [readTool(TOOL)] }).reply;
    return calls.some(({ name }) => name === NAME);
  });
}
