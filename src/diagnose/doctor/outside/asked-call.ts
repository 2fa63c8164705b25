// A model's poor answer is no fault of the server's. But it leaves unproved that the call would have got through.
import { declaredTools, type Tool } from "../../../core/request.js";
import type { AttemptResult } from "../../../core/result.js";
import { asArray, asObject, tryParseJson } from "../../../util/json.js";
import type { TestedRequest } from "../request-runner.js";
import { asChat } from "./short-requests.js";

/** Agents stream, so a call in a whole reply proves nothing for them. */
const isStreamed = ({ mode }: AttemptResult): boolean => mode === "streamed";

export const streamsCall = ({ result }: TestedRequest): boolean =>
  result.attempts.some((attempt) => isStreamed(attempt) && attempt.reply?.tool_calls?.length);

export const givesRequired = (written: string, { parameters }: Tool): boolean =>
  asArray(parameters.required).every((key) => Object.hasOwn(asObject(tryParseJson(written)), String(key)));

/** A clause that can follow "if". Undefined where the call came, or none was asked of a live model. */
export function presumeAskedCall({ test, result }: TestedRequest): string | undefined {
  const asked = test.outside && test.data.expect?.tool_calls?.[0]?.name;
  const tool = asked ? declaredTools(asChat(test)).find(({ name }) => name === asked) : undefined;
  if (!tool) return undefined;
  const complete = result.attempts.filter(({ reply }) =>
    reply?.tool_calls?.some(
      ({ function: call }) => call.name === asked && givesRequired(call.arguments, tool),
    ),
  );
  if (complete.some(isStreamed)) return undefined;
  return complete.length > 0
    ? `a call to ${asked} also arrives in a stream (a complete one came only in a whole reply)`
    : `the model can call ${asked} (it made no complete call when asked)`;
}
