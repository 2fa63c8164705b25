// What every kind of target gets on top of its own work.
import { setMaxListeners } from "node:events";
import type { Mask } from "../../cases/redaction/command-secrets.js";
import type { Attempt, Observation } from "../../core/observation.js";
import { ConformError } from "../../util/errors.js";
import type { Target } from "../target.js";

/** The same target as a plain object. Each call that does work goes through `around`. */
export function wrap(target: Target, around = <T>(call: () => Promise<T>): Promise<T> => call()): Target {
  const open = target.open?.bind(target);
  const reproFiles = target.reproFiles?.bind(target);
  const probe = target.probeTemplate?.bind(target);
  return {
    label: target.label,
    concurrent: target.concurrent,
    ownTemplate: target.ownTemplate,
    covers: target.covers?.bind(target),
    identify: target.identify?.bind(target),
    open: open && ((upcoming) => around(() => open(upcoming))),
    observe: (subject) => around(() => target.observe(subject)),
    probeTemplate: probe && ((template) => around(() => probe(template))),
    reproFiles: reproFiles && ((...shown) => around(() => reproFiles(...shown))),
    close: target.close?.bind(target),
  };
}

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

/** A wrapper or its shell may repeat the command line when it fails, secrets included. */
export function withMaskedMessages(target: Target, mask: Mask): Target {
  const masked = wrap(target, (call) =>
    call().catch((error) => {
      if (error instanceof ConformError) error.message = mask(error.message);
      throw error;
    }),
  );
  return { ...masked, observe: async (subject) => maskObservation(await masked.observe(subject), mask) };
}

/** Rejects as soon as the signal aborts, and leaves the work to end by itself. */
export function abortable<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** Once it is closed or the signal aborts, the calls under way reject, and it takes no more. */
export function stoppable(target: Target, signal?: AbortSignal): Target {
  const closing = new AbortController();
  const stop = signal ? AbortSignal.any([signal, closing.signal]) : closing.signal;
  setMaxListeners(0, stop);
  const guarded = wrap(target, async (call) => {
    stop.throwIfAborted();
    // A call that outlives the closing may have started a process again.
    const work = call().finally(() => (closing.signal.aborted ? target.close?.() : undefined));
    return abortable(work, stop);
  });
  return {
    ...guarded,
    async close() {
      closing.abort();
      await target.close?.();
    },
  };
}
