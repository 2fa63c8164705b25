// What a reply says about its own prompt and tokens, in any API.
import type { Attempt, StreamStep } from "../core/observation.js";
import { asObject, type JsonObject } from "../util/json.js";

const firstNumber = (...values: unknown[]): number | undefined =>
  values.find((value): value is number => typeof value === "number" && value >= 0);

/** How many tokens the prompt had. Messages counts those that it read from the cache, or wrote to it, apart. */
export function promptLength({ usage, timings }: JsonObject): number | undefined {
  const { prompt_tokens, input_tokens, cache_read_input_tokens, cache_creation_input_tokens } =
    asObject(usage);
  const { prompt_n, cache_n } = asObject(timings);
  if (typeof prompt_tokens === "number") return prompt_tokens;
  if (typeof input_tokens === "number")
    return (
      input_tokens +
      (firstNumber(cache_read_input_tokens) ?? 0) +
      (firstNumber(cache_creation_input_tokens) ?? 0)
    );
  return typeof prompt_n === "number" && typeof cache_n === "number" ? prompt_n + cache_n : undefined;
}

/** How many of the prompt's tokens came from the cache. */
export function cachedLength({ usage, timings }: JsonObject): number | undefined {
  const { prompt_tokens_details, input_tokens_details, cache_read_input_tokens } = asObject(usage);
  return firstNumber(
    asObject(prompt_tokens_details).cached_tokens,
    asObject(input_tokens_details).cached_tokens,
    cache_read_input_tokens,
    asObject(timings).cache_n,
  );
}

export function outputLength({ usage, timings }: JsonObject): number | undefined {
  const { completion_tokens, output_tokens } = asObject(usage);
  return firstNumber(completion_tokens ?? output_tokens ?? asObject(timings).predicted_n);
}

/** How many of the output's tokens were reasoning. */
export function reasoningLength({ usage }: JsonObject): number | undefined {
  const { completion_tokens_details, output_tokens_details, reasoning_tokens } = asObject(usage);
  const details = asObject(completion_tokens_details ?? output_tokens_details);
  return firstNumber(details.reasoning_tokens, details.thinking_tokens, reasoning_tokens);
}

const holdsOutput = ({ content, reasoning, calls }: StreamStep): boolean =>
  content + reasoning + calls.length > 0;

/** How long the server took over the prompt: by its own account, or else until its stream's first output. */
export function promptTime({ timings }: JsonObject, steps: Attempt["steps"]): number | undefined {
  return firstNumber(asObject(timings).prompt_ms) ?? (steps?.find(holdsOutput)?.ms || undefined);
}
