// Has Ollama show a request's prompt. It loads the request's model to do so.
import { withStream } from "../../apis/chat/request.js";
import { DIALECTS } from "../../apis/dialects.js";
import { type Api, messageText } from "../../core/request.js";
import { type HttpClient, jsonBody } from "../../util/http.js";
import { asArray, asObject, type JsonObject } from "../../util/json.js";

/** The other routes convert a request to one of these, and drop the fields that ask for evidence. */
export const showsEvidence = (api: Api): boolean => api === "chat" || api === "ollama";

/** A chat request that ends as Ollama's own conversion does. Its start may differ. */
function imitateConversion(api: Api, request: JsonObject): JsonObject {
  const { model, messages, tools } = DIALECTS[api].meaning(request);
  const isOff =
    asObject(request.thinking).type === "disabled" || asObject(request.reasoning).effort === "none";
  const plain = asArray(messages)
    .map(asObject)
    .map((message) => ({ ...message, content: messageText(message), reasoning: message.reasoning_content }));
  return { model, messages: plain, tools, reasoning_effort: isOff ? "none" : undefined };
}

/** Undefined if Ollama refuses. Where `showsEvidence` is false, only the prompt's end can be trusted. */
export async function renderPrompt(
  client: HttpClient,
  api: Api,
  request: JsonObject,
): Promise<string | undefined> {
  if (!showsEvidence(api)) return renderPrompt(client, "chat", imitateConversion(api, request));
  const asking = { ...withStream(request, false), _debug_render_only: true };
  const prompt = asObject(
    jsonBody(await client.post(DIALECTS[api].path, asking))?._debug_info,
  ).rendered_template;
  return typeof prompt === "string" ? prompt : undefined;
}
