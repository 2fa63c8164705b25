// A proxy at an address of its own, in front of a server that goes on as it is.
import type { Step } from "../../../engines/places.js";
import { displayUrl } from "../../../util/http.js";
import { RECORDER_PORT } from "../../../util/serving.js";
import { pointAgentsAt } from "./agent-keys.js";
import { writeProxyService } from "./container.js";
import type { PlaceContext } from "./start.js";
import { writeProxyUnit } from "./systemd.js";

export interface SeparateProxy {
  /** `conform proxy` and its settings, without any address. */
  words: readonly string[];
  /** The files that they name. */
  files: readonly string[];
  agents: readonly string[];
}

async function runProxy(
  proxy: SeparateProxy,
  port: string,
  { running, files, container }: PlaceContext,
): Promise<Step[]> {
  const { place, server } = running;
  const words = [...proxy.words, "--port", port, "--upstream", displayUrl(server.url)];
  if (place?.kind === "systemd") return writeProxyUnit(words, files);
  const service = { words: proxy.words.slice(1), files: proxy.files, port, protocol: server.url.protocol };
  return (
    (container && writeProxyService(container, service, files)) ?? [
      { text: "Start the proxy, and leave it running.", commands: [{ words }] },
    ]
  );
}

export const proxyUrlFor = ({ port }: URL): URL =>
  new URL(`http://127.0.0.1:${Number(port) === RECORDER_PORT ? RECORDER_PORT + 1 : RECORDER_PORT}`);

/** It listens only on this machine, and passes each agent's key on to the server. */
export async function writeSeparateProxy(proxy: SeparateProxy, context: PlaceContext): Promise<Step[]> {
  const { port, origin } = proxyUrlFor(context.running.server.url);
  return [...(await runProxy(proxy, port, context)), ...pointAgentsAt(origin, proxy.agents)];
}
