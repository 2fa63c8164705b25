// The command that checks a server once it has been changed.
import { CLIENTS } from "../../../core/clients.js";
import { writeDoctorCommand } from "../finding/wording.js";
import type { DoctorOptions } from "../options.js";
import type { SetUp } from "../set-up.js";

const ALL_ADDRESSES = ["0.0.0.0", "::"];

/** Undefined where the command does not tell a plain address. */
function findTypedUrl(setUp: SetUp): URL | undefined {
  const { host, port, proxyObstacle } = setUp.server.readAccess(setUp);
  const reachable = host === undefined || ALL_ADDRESSES.includes(host) ? "127.0.0.1" : host;
  const address = `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
  return proxyObstacle === undefined && URL.canParse(address) ? new URL(address) : undefined;
}

/** `proxyUrl` is that of a proxy at an address of its own. */
export function writeCheckCommand(
  setUp: SetUp,
  base: SetUp,
  agents: readonly string[],
  options: DoctorOptions,
  proxyUrl?: URL,
): string | undefined {
  const { running } = base.server;
  const url = proxyUrl ?? running?.server.url ?? findTypedUrl(setUp);
  if (!url) return undefined;
  const model = running?.server.ignoresModelName ? undefined : options.model;
  const client = options.listen ? options.client : CLIENTS.filter((known) => agents.includes(known));
  // What a proxy does shows only to requests that pass through it.
  const addressOnly = options.addressOnly || setUp.adapters.length > 0 || setUp.repair;
  return writeDoctorCommand(url, { model, client, listen: options.listen, addressOnly });
}
