import { constants } from "node:os";

/** On Ctrl-C, tidies up and exits. Exiting runs the handlers that end our servers and remove their files. */
export function onInterrupt(tidy: () => Promise<unknown>): void {
  let tidying = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const)
    process.on(signal, () => {
      const exit = (): never => process.exit(128 + constants.signals[signal]);
      if (tidying) exit();
      tidying = true;
      tidy().then(exit, exit);
    });
}
