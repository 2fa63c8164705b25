// What in a request an error is about. Templates and servers of any make word these much alike.
import type { ErrorTopic, ServerError } from "../core/engine-traits.js";

export const CONTEXT_SIZE_SIGN =
  /(?:exceed\w*|larger than|longer than|greater than)\b.{0,40}\bcontext (?:size|length|window)|context[ _](?:size|length|window)(?: has been |[ _])exceeded|maximum context length|prompt is too long|loaded with (?:a )?context length of only|reached context length of|n_keep\b.{0,12}>= n_ctx/i;

const PROMPT_TOKENS =
  /(?:request \(|input \(|you requested |resulted in |too long: |request has |keep the first )(\d+) (?:input )?tokens/i;
const CONTEXT_SIZE = /(?:context (?:size|length|window) (?:\(|is |of )(?:only )?|tokens > )(\d+)/i;

export function readSizes(message: string): ServerError["sizes"] {
  const [promptTokens, contextSize] = [PROMPT_TOKENS, CONTEXT_SIZE].map((sign) => sign.exec(message)?.[1]);
  return {
    ...(promptTokens && { promptTokens: Number(promptTokens) }),
    ...(contextSize && { contextSize: Number(contextSize) }),
  };
}

/** The first that fits counts. */
const TOPICS: readonly [ErrorTopic, RegExp][] = [
  ["no-user-message", /no user (?:query|message)/i],
  ["late-instructions", /system (?:message|prompt)\b.{0,30}\b(?:beginning|first|start)/i],
  ["instructions", /system role (?:is )?not supported/i],
  ["repeated-role", /must alternate/i],
  ["unknown-role", /(?:unexpected|invalid|unknown|unsupported) (?:message )?role|roles are supported/i],
  ["parallel-calls", /single tool.calls?/i],
  ["call-id", /tool.call.ids? (?:should|must) .{0,50}\b9\b/i],
  ["tool-type", /\btype'? of tool|(?:unsupported|unknown|invalid) tool type/i],
  ["media", /(?:image|audio) input is not supported/i],
  ["hidden-method", /not a function|not callable/i],
];

export const findTopic = (text: string): ErrorTopic | undefined =>
  TOPICS.find(([, sign]) => sign.test(text))?.[0];
