// Chooses the engine for the server behind the recorder: one that we start, or one that is already running.
import type {
  CaptureOptions,
  Engine,
  Upstream as EngineUpstream,
  UpstreamOptions,
} from "../engines/engine.js";
import { DEFAULT_ENGINE, detectEngine, findLauncher } from "../engines/registry.js";
import { HttpClient, keyHeaders, serverUrl } from "../util/http.js";

export type Upstream = EngineUpstream & { engine: Engine };

const DETECTION_TIMEOUT_MS = 10_000;

export async function launch(
  command: readonly string[],
  takenPort: number,
  options: UpstreamOptions,
): Promise<Upstream> {
  const engine = await findLauncher(command, options.signal);
  return { ...(await engine.launch(command, takenPort, options)), engine };
}

export async function attachTo(
  address: string,
  capture: CaptureOptions,
  options: UpstreamOptions,
): Promise<Upstream> {
  const url = serverUrl(address);
  const connect = async (engine: Engine): Promise<Upstream> => ({
    ...(await engine.connect(url, capture, options)),
    engine,
  });
  // A piped log must be read while its server loads, and a log can show raw output from behind a gateway.
  if (capture.source) return connect(DEFAULT_ENGINE);
  const { key, signal } = options;
  const client = new HttpClient(url, { headers: keyHeaders(key), timeoutMs: DETECTION_TIMEOUT_MS, signal });
  await client.reach();
  const { engine } = await detectEngine(client);
  return connect(engine);
}
