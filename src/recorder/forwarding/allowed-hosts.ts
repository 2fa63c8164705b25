// The recorder gives its server that server's own name as the host, so it must make the server's check itself.
import type { IncomingMessage } from "node:http";
import { ConformError } from "../../util/errors.js";
import { readHostName } from "../../util/host-check.js";
import { clip } from "../../util/text.js";

/** The names by which containers reach the loopback of their host. Nobody can register one under `.internal`. */
const CONTAINER_HOSTS = [
  "gateway.docker.internal",
  "host.containers.internal",
  "host.docker.internal",
  "host.k3d.internal",
  "host.lima.internal",
  "host.minikube.internal",
  "host.orb.internal",
  "host.rancher-desktop.internal",
];

/** The names that the recorder answers to, beside this machine's own. */
export function listAllowedHosts(added: readonly string[] = []): string[] {
  const names = added.map((host) => {
    const name = readHostName(host);
    if (name) return name;
    throw new ConformError(`--allow-host takes one host's name, such as gpu-box.lan, not "${host}"`);
  });
  return [...CONTAINER_HOSTS, ...names];
}

export function explainRefusedHost({ headers }: IncomingMessage): string {
  const name = readHostName(headers.host ?? "");
  if (!name) return "conform refused a request that names no valid host";
  const shown = clip(name, 253);
  return `conform refused a request for the host ${shown}. If that name is yours, record with --allow-host ${shown}`;
}
