// A wrapper or its shell may repeat the command line when it fails, secrets included.
import { ConformError } from "../../model/errors.js";
import type { Attempt, Observation } from "../../model/observation.js";
import type { Mask } from "../../recorder/redaction/command-secrets.js";
import type { Target } from "../target.js";

/** Replies and raw output stay as they are, since they are judged. */
function maskObservation(observation: Observation, mask: Mask): Observation {
  if ("skipped" in observation) return { ...observation, skipped: mask(observation.skipped) };
  const maskAttempt = (attempt: Attempt): Attempt =>
    attempt.failure
      ? { ...attempt, failure: { ...attempt.failure, message: mask(attempt.failure.message) } }
      : attempt;
  const { attempts, unfinished } = observation;
  return { ...observation, attempts: attempts.map(maskAttempt), unfinished: unfinished && mask(unfinished) };
}

/** Changes the target itself, since export and minimize go by its class. */
export function maskMessages(target: Target, mask: Mask): void {
  const rethrow = (error: unknown): never => {
    if (error instanceof ConformError) error.message = mask(error.message);
    throw error;
  };
  const [open, observe] = [target.open?.bind(target), target.observe.bind(target)];
  if (open) target.open = (upcoming) => open(upcoming).catch(rethrow);
  target.observe = (subject) => observe(subject).then((seen) => maskObservation(seen, mask), rethrow);
}
