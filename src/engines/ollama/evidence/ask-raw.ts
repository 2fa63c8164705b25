// Asks Ollama to list its tokens, and takes that list out of what the client gets.
import { asArray, asObject, asString, type JsonObject } from "../../../util/json.js";
import type { RawOutputRequest } from "../../engine.js";
import { showsEvidence } from "../rendering.js";

const wantsUsage = ({ stream_options }: JsonObject): boolean =>
  asObject(stream_options).include_usage === true;

const saysNothing = ({ content, thinking, reasoning, tool_calls }: JsonObject): boolean =>
  !content && !thinking && !reasoning && asArray(tool_calls).length === 0;

/** While its parser holds text back, Ollama sends lines that have nothing but the list. */
function hideInOwnApi({ logprobs, ...line }: JsonObject): JsonObject | undefined {
  return logprobs && !line.done && saysNothing(asObject(line.message)) ? undefined : line;
}

function hideInChat(chunk: JsonObject, isFirst: boolean): JsonObject | undefined {
  if (asArray(chunk.choices).length === 0) return chunk;
  const { logprobs, ...choice } = asObject(asArray(chunk.choices)[0]);
  const isOnlyList =
    logprobs && choice.delta && !asString(choice.finish_reason) && saysNothing(asObject(choice.delta));
  if (isOnlyList) return undefined;
  // Newer versions name the role only in their first chunk, which may have been dropped.
  const role = isFirst && choice.delta && { delta: { role: "assistant", ...asObject(choice.delta) } };
  return { ...chunk, choices: [{ ...choice, ...asObject(role || undefined) }] };
}

/** Once its stream has begun, the chat route turns an error into an empty chunk that names no model. */
const LOST_ERROR = {
  message: "Ollama failed on this reply. Its own message is lost under conform record --ask-raw.",
  type: "api_error",
  param: null,
  code: null,
};

export const askRaw: RawOutputRequest = {
  ask(api, request) {
    if (!showsEvidence(api)) return undefined;
    // Only the count of tokens shows whether their list is whole, and a chat stream has none unasked.
    const needsCount = api === "chat" && request.stream === true;
    const count = needsCount && {
      stream_options: { ...asObject(request.stream_options), include_usage: true },
    };
    return { ...request, ...count, logprobs: true };
  },

  hide(api, request, message, isFirst) {
    const isCount = api === "chat" && Array.isArray(message.choices) && message.choices.length === 0;
    if (isCount && !wantsUsage(request)) return undefined;
    if (request.logprobs === true) return message;
    return api === "chat" ? hideInChat(message, isFirst) : hideInOwnApi(message);
  },

  findRefusal(api, _request, event) {
    if (api === "chat") return event.model === "" ? { status: 500, body: { error: LOST_ERROR } } : undefined;
    return event.error ? { status: 500, body: event } : undefined;
  },
};
