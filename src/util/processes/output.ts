import { execFile } from "node:child_process";

const PATIENCE_MS = 10_000;

/** What a brief command prints. It is empty if the program is missing. */
export function readOutput([program = "", ...args]: readonly string[], env = process.env): Promise<string> {
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: PATIENCE_MS, windowsHide: true }, (_error, output) =>
      resolve(output),
    );
  });
}
