// What to tell a user whom Hugging Face has turned away.
import { hubToken } from "./hub-settings.js";

const LOG_IN = "set HF_TOKEN, or run hf auth login";

export const isDenied = (status: number): boolean => status === 401 || status === 403;

function describeWait(headers: Headers): string {
  const [, seconds] =
    /^(\d+)$/.exec(headers.get("retry-after") ?? "") ??
    /\bt=(\d+)/.exec(headers.get("ratelimit") ?? "") ??
    [];
  return seconds === undefined ? "in a few minutes" : `in ${seconds} seconds`;
}

export function describeRefusal(
  model: string,
  { status, headers }: Pick<Response, "status" | "headers">,
  token = hubToken(),
): string {
  if (isDenied(status)) {
    const login = token ? "check that your token is still valid" : LOG_IN;
    return `Hugging Face refused ${model} (${status}). If it is gated, accept its licence there and ${login}`;
  }
  const answered = `Hugging Face answered ${status} for ${model}`;
  if (status === 404) return `${answered}. Check the name`;
  if (status !== 429) return answered;
  const higher = token ? "" : `. For a higher limit, ${LOG_IN}`;
  return `${answered}, since it has had too many requests. Try again ${describeWait(headers)}${higher}`;
}
