import { once } from "node:events";
import { constants } from "node:os";

/** Asks a child process of ours to stop. On Windows, a signal would end it before it had tidied up. */
export const STOP_MESSAGE = "conform:stop";

/** On Ctrl-C, tidies up and exits. Exiting runs the handlers that end our servers and remove their files. */
export function onInterrupt(tidy: () => Promise<unknown>): void {
  let tidying = false;
  const stop = (signal: NodeJS.Signals): void => {
    const exit = (): never => process.exit(128 + constants.signals[signal]);
    if (tidying) exit();
    tidying = true;
    tidy().then(exit, exit);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) process.on(signal, stop);
  process.on("message", (message) => {
    if (message === STOP_MESSAGE && !tidying) stop("SIGTERM");
  });
  // Listening must not keep a process alive that has done its work.
  process.channel?.unref();
}

/** For work that Ctrl-C cuts short. The process exits once the work has ended its servers. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const working = work(stop.signal);
  onInterrupt(() => {
    stop.abort();
    return working;
  });
  // What the interruption broke is no error to report.
  return working.catch((error) =>
    stop.signal.aborted ? new Promise<never>(() => {}) : Promise.reject(error),
  );
}

/** For a command that goes on until Ctrl-C, and then ends as usual. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  return stop.signal;
}

export const stopped = async (signal: AbortSignal): Promise<unknown> =>
  signal.aborted || once(signal, "abort");
