// The puppet gets all the context that it needs, so the size of the real one is checked by counting.
import type { Finding, Result } from "../../core/result.js";
import { stringifyJson } from "../../util/json.js";
import type { TestedRequest } from "./request-runner.js";
import { isLive, type SetUp, type SetUpChange } from "./set-up.js";

/** The agents' real prompts have about four characters to a token, so this errs towards a prompt that fits. */
const CHARACTERS_IN_A_TOKEN = 5;
const SMALLEST_ROOMY_CONTEXT = 32_768;

/** Where a server does not show its prompt, the messages and the tools stand in for it. */
function measurePrompt({ detail, attempts }: Result): number {
  if (!detail || !attempts.some(({ reply }) => reply)) return detail?.prompt?.length ?? 0;
  return (detail.prompt ?? stringifyJson([detail.request.messages, detail.request.tools])).length;
}

export function findContextFault({ test, result }: TestedRequest, setUp: SetUp): Finding | undefined {
  if (isLive(setUp)) return undefined;
  const { size: contextSize, advice } = setUp.server.findContext(setUp, test.data.request);
  const estimate = test.origin ? 0 : Math.floor(measurePrompt(result) / CHARACTERS_IN_A_TOKEN);
  const promptTokens = test.neededTokens ?? estimate;
  if (contextSize === undefined || promptTokens <= contextSize) return undefined;
  return {
    rule: "context-overflow",
    severity: "error",
    layer: "server",
    code: "too-small",
    params: { promptTokens, contextSize },
    fingerprint: "context-overflow/server/too-small",
    message: `The request needs ${promptTokens} tokens or more, and the server's context has ${contextSize} for it.`,
    evidence: {},
    next: advice,
  };
}

/** Room for the prompt to double, as far as the model was trained for it. */
export function raiseContext({ params }: Finding, setUp: SetUp): SetUpChange[] {
  const doubled = 2 ** Math.ceil(Math.log2(2 * Number(params?.promptTokens)));
  const size = Math.min(Math.max(doubled, SMALLEST_ROOMY_CONTEXT), setUp.model?.contextLength ?? Infinity);
  const settings = setUp.server.giveContext(size, setUp);
  const step = `Give each request a context of ${size} tokens.`;
  const caveat = "The size of the context was only checked by counting, and a larger one takes more memory.";
  return settings ? [{ ...settings, step, caveat }] : [];
}
