// A case's request, as Ollama is given it.
import type { Api } from "../../../core/request.js";
import type { Subject } from "../../../core/subject.js";
import { forPuppet, withSampling } from "../../../puppet/cue.js";
import { asArray, asObject, type JsonObject } from "../../../util/json.js";

/** Ollama ignores a template's own switches. Each API has a field instead. */
const THINKING_SWITCHES: Record<Api, (on: boolean) => JsonObject> = {
  chat: (on) => ({ reasoning_effort: on ? undefined : "none" }),
  ollama: (on) => ({ think: on }),
  messages: (on) => ({ thinking: on ? undefined : { type: "disabled" } }),
  responses: (on) => ({ reasoning: on ? undefined : { effort: "none" } }),
};

export const withThinkingSwitch = (request: JsonObject, on: boolean, api: Api): JsonObject => ({
  ...request,
  ...THINKING_SWITCHES[api](on),
});

/** A client sends reasoning back in the field in which it came, and Ollama's is `reasoning`. */
function withOwnReasoningField(request: JsonObject): JsonObject {
  const messages = asArray(request.messages)
    .map(asObject)
    .map(({ reasoning_content, ...message }) => ({ reasoning: reasoning_content, ...message }));
  return { ...request, messages };
}

export function buildRequest({ api, request, native, recorded }: Subject): JsonObject {
  const sent = forPuppet(native ?? request, api);
  // What a client really sent to Ollama stays as it was.
  const isForOtherServer = api === "chat" && recorded?.engine.id !== "ollama";
  const stop = api === "ollama" ? request.stop : undefined;
  const settings = stop ? { temperature: 0, stop } : { temperature: 0 };
  return withSampling(isForOtherServer ? withOwnReasoningField(sent) : sent, settings, api);
}
