// Lets a helper skip, on Windows, the test that calls it.

let skipRunningTest;

export function noteRunningTest(context) {
  skipRunningTest = context?.skip;
}

/** `what` is such as "/bin/sh". Outside a test, as while cleaning up, it does nothing. */
export function needsUnix(what) {
  if (process.platform === "win32") skipRunningTest?.(`needs ${what}, which Windows lacks`);
}
