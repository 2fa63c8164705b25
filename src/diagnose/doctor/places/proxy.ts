// A proxy at an address of its own, in front of a server that goes on as it is.
import type { Step } from "../../../engines/places.js";
import { displayUrl, ROUTE_OUTSIDE_V1 } from "../../../util/http.js";
import { LOOPBACK, RECORDER_PORT } from "../../../util/serving.js";
import { pointAgentsAt } from "../agent-settings.js";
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

async function runProxy(proxy: SeparateProxy, port: string, context: PlaceContext): Promise<Step[]> {
  const { running, files, container } = context;
  const { url } = running.server;
  const words = [...proxy.words, "--port", port, "--upstream", displayUrl(url)];
  if (running.place?.kind === "systemd") return writeProxyUnit(words, files);
  const asService = container && writeProxyService(container, proxy, { port, upstream: url }, files);
  return asService ?? [{ text: "Start the proxy, and leave it running.", commands: [{ words }] }];
}

/** Under a prefix, the proxy takes `/v1` out of a path. At the root it passes a path on as it is, so agents must leave that out. */
const hasRouteAtRoot = ({ pathname }: URL): boolean => pathname.search(ROUTE_OUTSIDE_V1) === 0;

export function proxyUrlFor(server: URL): URL {
  const port = Number(server.port) === RECORDER_PORT ? RECORDER_PORT + 1 : RECORDER_PORT;
  return new URL(hasRouteAtRoot(server) ? server.pathname : "/", `http://${LOOPBACK}:${port}`);
}

/** It listens only on this machine, and passes each agent's key on to the server. */
export async function writeSeparateProxy(proxy: SeparateProxy, context: PlaceContext): Promise<Step[]> {
  const url = proxyUrlFor(context.running.server.url);
  const apiPath = hasRouteAtRoot(url) ? "" : "/v1";
  return [...(await runProxy(proxy, url.port, context)), ...pointAgentsAt(url.origin, apiPath, proxy.agents)];
}
