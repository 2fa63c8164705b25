// What mlx_lm.server does without a word to its client. The recorder names each once, when it first happens.
import { DIALECTS } from "../../apis/dialects.js";
import type { Attempt } from "../../core/observation.js";
import { type Api, readTokenLimit, readToolChoice } from "../../core/request.js";
import type { JsonObject } from "../../util/json.js";
import { RAISE_TOKEN_LIMIT } from "./traits.js";

export function findTrap(api: Api, request: JsonObject, { reply, failure }: Attempt): string | undefined {
  if (api !== "chat")
    return failure?.status === 404
      ? `mlx_lm.server has no ${DIALECTS[api].path}. Use an agent that speaks the chat API, or a gateway that translates`
      : undefined;
  if (reply?.finishReason === "length" && readTokenLimit(request) === undefined) return RAISE_TOKEN_LIMIT;
  if (reply?.finishReason === "tool_calls" && reply.calls.length === 0)
    return 'mlx_lm.server has dropped a call that it could not parse. Only its log says so, with "Failed to parse tool call"';
  return readToolChoice(request).mode === "auto" ? undefined : "mlx_lm.server ignores tool_choice";
}

export function watchForTraps(warn: (message: string) => void) {
  const named = new Set<string>();
  return (api: Api, request: JsonObject, attempt: Attempt): void => {
    const trap = findTrap(api, request, attempt);
    if (trap === undefined || named.has(trap)) return;
    named.add(trap);
    warn(trap);
  };
}
