// Chooses the engine for the server behind the recorder: one that we start, or one that is already running.
import type { CaptureOptions, Upstream, UpstreamOptions } from "../engines/engine.js";
import { DEFAULT_ENGINE, detectEngine } from "../engines/registry.js";
import { HttpClient, keyHeaders, serverUrl } from "../util/http.js";

export type { Upstream };

const DETECTION_TIMEOUT_MS = 10_000;

export const launch = (
  command: readonly string[],
  takenPort: number,
  options: UpstreamOptions,
): Promise<Upstream> => DEFAULT_ENGINE.launch(command, takenPort, options);

export async function attachTo(
  address: string,
  capture: CaptureOptions,
  options: UpstreamOptions,
): Promise<Upstream> {
  const url = serverUrl(address);
  // A piped log must be read while its server loads, and a log can show raw output from behind a gateway.
  if (capture.source) return DEFAULT_ENGINE.connect(url, capture, options);
  const { key, signal } = options;
  const client = new HttpClient(url, { headers: keyHeaders(key), timeoutMs: DETECTION_TIMEOUT_MS, signal });
  await client.reach();
  const { engine } = await detectEngine(client);
  return engine.connect(url, capture, options);
}
