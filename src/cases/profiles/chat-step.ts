import { withoutAbsent } from "../../core/request.js";
import { type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import { type AnsweredCall, imageUrl, type Step } from "./profile.js";

/** Chat has no place for an image in a result, so agents send it in a user message after the results. */
export function chatStep(
  { reasoning, calls, image }: Step,
  emptyContent: "" | null,
  wordResult = ({ result }: AnsweredCall): JsonObject => ({ content: result }),
): Json[] {
  const turn = withoutAbsent({
    role: "assistant",
    content: emptyContent,
    reasoning_content: reasoning,
    tool_calls: calls.map(({ id, name, arguments: values }) => ({
      id,
      type: "function",
      function: { name, arguments: stringifyJson(values) },
    })),
  });
  const results = calls.map((call) => ({ role: "tool", tool_call_id: call.id, ...wordResult(call) }));
  if (!image) return [turn, ...results];
  const content = [
    { type: "text", text: "The tool returned this picture." },
    { type: "image_url", image_url: { url: imageUrl(image) } },
  ];
  return [turn, ...results, { role: "user", content }];
}
