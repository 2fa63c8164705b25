// What a client of the proxy gets with retry-empty.
import type { Attempt, Observation } from "../../core/observation.js";
import { isEmptyReply, MAX_RETRIES } from "../../recorder/rewriting/retrying.js";

const isEmpty = ({ reply, failure }: Attempt): boolean => !failure && reply !== null && isEmptyReply(reply);

/** `observe` asks the server anew for each number, from 0. */
export async function withRetries(observe: (retry: number) => Promise<Observation>): Promise<Observation> {
  let observation = await observe(0);
  for (let retry = 1; retry <= MAX_RETRIES; retry++) {
    if ("skipped" in observation || !observation.attempts.some(isEmpty)) break;
    const again = await observe(retry);
    if ("skipped" in again) break;
    const attempts = observation.attempts.map((attempt, at) =>
      isEmpty(attempt) ? (again.attempts[at] ?? attempt) : attempt,
    );
    observation = { ...observation, attempts };
  }
  return observation;
}
