// Has llama-server itself render a template, through a puppet that never says anything.
import type { Rendered, RenderRequest } from "../../../oracle/rendering.js";
import { BOS_TOKEN, EOS_TOKEN } from "../../../oracle/rendering.js";
import { basicPlan, type PuppetPlan } from "../../../puppet/plan.js";
import {
  asArray,
  asObject,
  asString,
  type JsonObject,
  stringifyJson,
  tryParseJson,
} from "../../../util/json.js";
import { clip } from "../../../util/text.js";
import type { LlamaClient } from "../server/client.js";

/** Builds that do not know a template write earlier calls in this JSON of their own. */
const GENERIC_CALL = /\{\s*"tool_calls"\s*:/;

/** Without the flag, the server takes a last assistant turn for a prefill, and drops its calls in silence. */
export const renderingPlan = (template: string, serverArgs: readonly string[]): PuppetPlan =>
  basicPlan(
    {
      template,
      serverArgs: [...serverArgs, "--no-prefill-assistant"],
      vocabulary: { bos: BOS_TOKEN, eos: EOS_TOKEN, tokens: [] },
    },
    [],
  );

/** The API takes arguments as text. The server itself finds out how the template wants them. */
function withArgumentsAsText(message: JsonObject): JsonObject {
  const calls = asArray(message.tool_calls)
    .map(asObject)
    .map((call) => {
      const { name, arguments: values } = asObject(call.function);
      return {
        ...call,
        function: { name, arguments: typeof values === "string" ? values : stringifyJson(values) },
      };
    });
  return calls.length > 0 ? { ...message, tool_calls: calls } : message;
}

/** The Jinja engine's message quotes the template over several lines. The last says what is wrong. */
export function summariseError(message: string): string {
  const place = [...message.matchAll(/at line \d+, column \d+/g)].at(-1)?.[0];
  const lastLine = message.trim().split("\n").at(-1) ?? "";
  return place ? `${clip(lastLine.replace(/^Error: /, ""), 300)} (${place})` : clip(message.trim(), 500);
}

export async function renderOnServer(client: LlamaClient, request: RenderRequest): Promise<Rendered> {
  const { response, error } = await client.render({
    messages: request.messages.map(withArgumentsAsText),
    tools: request.tools,
    parallel_tool_calls: true,
    add_generation_prompt: request.addGenerationPrompt,
    chat_template_kwargs: request.variables,
  });
  const body = asObject(response && tryParseJson(Buffer.from(response.body).toString()));
  if (typeof body.prompt !== "string")
    return {
      error: summariseError(asString(asObject(body.error).message) || (error ?? "it gave no prompt")),
    };
  if (GENERIC_CALL.test(body.prompt)) return { error: "this build writes its calls in a JSON of its own" };
  return { text: body.prompt };
}
