// The `record` workflow: the proxy, with a file for every exchange that passes.
import { checkOptions } from "../core/check-options.js";
import { callback, type Given, named, wholeNumber, withDefault } from "../core/option-kinds.js";
import { PROXY_OPTIONS, type RunningProxy, startProxy } from "./proxy.js";

const MEGABYTE = 2 ** 20;

export const RECORD_OPTIONS = {
  ...PROXY_OPTIONS,
  out: withDefault("recordings", named("a path", "The folder to record into")),
  maxSize: wholeNumber(
    1,
    2 ** 24,
    "Keep that folder's recordings under this many megabytes, by deleting the oldest",
  ),
  onRecorded: callback<[exchanges: number | undefined]>(
    "Gets the number of exchanges once the file is complete, unless forwarding broke",
  ),
};

export type RecordOptions = Given<typeof RECORD_OPTIONS>;

export interface Traffic extends RunningProxy {
  /** The recording, or with `maxSize` its first file. It is removed again if no exchange came. */
  file: string;
}

/** Resolves once a client can connect. After that, the signal does what `stop` does. */
export async function record(options: RecordOptions): Promise<Traffic> {
  const { out: folder, maxSize, onRecorded, ...ofProxy } = checkOptions(RECORD_OPTIONS, options);
  return startProxy(ofProxy, { folder, maxBytes: maxSize && maxSize * MEGABYTE, onRecorded });
}
