import { asObject } from "../util/json.js";
import { alphanumeric } from "../util/text.js";
import type { RuleContext } from "./rule-context.js";

/** Whether a thinking model has earlier calls in its prompt without their thinking. Most templates drop it once the user speaks again. */
export function losesEarlierThinking({ subject, history, attempt }: RuleContext): boolean {
  const beforeQuestion = history.slice(
    0,
    Math.max(
      0,
      history.findLastIndex(({ role }) => role === "user"),
    ),
  );
  const earlier = beforeQuestion.findLast(({ calls }) => calls.length > 0);
  if (!earlier || !attempt.reply?.reasoning.trim()) return false;
  if (!earlier.reasoning.trim()) return true;
  if (attempt.prompt !== undefined)
    return !alphanumeric(attempt.prompt).includes(alphanumeric(earlier.reasoning));
  return asObject(subject.request.chat_template_kwargs).preserve_thinking !== true;
}
