// The puppet gets all the context that it needs, so the size of the real one is checked by counting.
import type { Finding, Result } from "../../core/result.js";
import { countContextShares, readFlag } from "../../engines/llama-cpp/server-command.js";
import type { ModelHeader } from "../../templates/model-file.js";
import { asObject, stringifyJson } from "../../util/json.js";
import { OLLAMA_CONTEXT } from "./engine-set-up.js";
import type { TestedRequest } from "./request-runner.js";
import { isLive, isOtherEngine, type Server, type SetUp, type SetUpChange } from "./set-up.js";
import type { UserSetUp } from "./user-set-up.js";

/** The agents' real prompts have about four characters to a token, so this errs towards a prompt that fits. */
const CHARACTERS_IN_A_TOKEN = 5;
const SMALLEST_ROOMY_CONTEXT = 32_768;

/** The tokens that one request may have. Undefined where nothing tells. */
function findContextSize(setUp: SetUp, user: UserSetUp): number | undefined {
  const { args, server, variables, recordedContext } = setUp;
  if (server.kind === "ollama")
    return user.fixedContext ?? (Number(variables?.[OLLAMA_CONTEXT]) || recordedContext);
  if (isOtherEngine(server)) return Number(readFlag(args, "--max-model-len")) || recordedContext;
  const given = readFlag(args, "--ctx-size");
  if (given === undefined && recordedContext !== undefined) return recordedContext;
  if (given === undefined && !user.isWholeCommand) return undefined;
  const total = Number(given ?? server.build?.defaultContext) || user.model?.contextLength;
  return total && Math.floor(total / countContextShares(args));
}

/** Where a server does not show its prompt, the messages and the tools stand in for it. */
function measurePrompt({ detail, attempts }: Result): number {
  if (!detail || !attempts.some(({ reply }) => reply)) return detail?.prompt?.length ?? 0;
  return (detail.prompt ?? stringifyJson([detail.request.messages, detail.request.tools])).length;
}

export function findContextFault(
  { test, result }: TestedRequest,
  setUp: SetUp,
  user: UserSetUp,
): Finding | undefined {
  // A client of Ollama's own API can ask for a size, which wins over all settings.
  const asked = Number(asObject(test.data.request.options).num_ctx) || undefined;
  const contextSize = isLive(setUp) ? undefined : (asked ?? findContextSize(setUp, user));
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
    next:
      (asked ?? user.fixedContext) === undefined
        ? undefined
        : `Raise num_ctx in the ${asked ? "client" : "model's Modelfile"}.`,
  };
}

function setContext({ kind }: Server, size: number): Pick<SetUpChange, "add" | "variables"> {
  if (kind === "ollama") return { variables: { [OLLAMA_CONTEXT]: String(size) } };
  return { add: [kind === "vllm" ? "--max-model-len" : "--ctx-size", String(size)] };
}

/** Room for the prompt to double, as far as the model was trained for it. */
export function raiseContext({ params }: Finding, { args, server }: SetUp, model?: ModelHeader): SetUpChange {
  const doubled = 2 ** Math.ceil(Math.log2(2 * Number(params?.promptTokens)));
  const size = Math.min(Math.max(doubled, SMALLEST_ROOMY_CONTEXT), model?.contextLength ?? Infinity);
  return {
    step: `Give each request a context of ${size} tokens.`,
    ...setContext(server, size * countContextShares(args)),
    caveat: "The size of the context was only checked by counting, and a larger one takes more memory.",
  };
}
