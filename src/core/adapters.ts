// The adapters that the proxy can apply to a request, and the record of what it changed.
import type { Params } from "./fault.js";

export const ADAPTERS = [
  "merge-system",
  "flatten-tools",
  "rename-parameters",
  "relax-schemas",
  "keep-reasoning",
  "keep-call-ids",
  "tools-before-format",
  "retry-empty",
] as const;
export type AdapterName = (typeof ADAPTERS)[number];

/** One thing that the proxy changed in a request or a reply. */
export interface Change {
  /** An adapter's name, or `repair`. A later release may have written the recording, so it can be any text. */
  adapter: string;
  code: string;
  params: Params;
  message: string;
}

/** Declares a kind of change. Its sentence is written from its parameters. */
export function defineChange<P extends Params>(
  adapter: AdapterName | "repair",
  code: string,
  describe: (params: P) => string,
): (params: P) => Change {
  return (params) => ({ adapter, code, params, message: describe(params) });
}
