// A web page can point a name of its own at this machine, and its requests then count as coming from our origin.
// So a server on loopback answers only under names that no stranger can own.
import type { IncomingMessage, Server } from "node:http";
import type { AddressInfo } from "node:net";

const OWN_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const LOOPBACK_ADDRESS = /^(?:::1$|(?:::ffff:)?127\.)/;

/** An address as it stands in a URL. */
export const bracketed = (address: string): string => (address.includes(":") ? `[${address}]` : address);

/** The name in `NAME` or `NAME:PORT`. The port never counts, since a tunnel may lead here from another. */
export const readHostName = (host: string): string | undefined =>
  /^([\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/.exec(host.toLowerCase())?.[1];

export type HostCheck = (request: IncomingMessage) => boolean;

/** For a server that is listening. Beyond loopback it is meant to be reached, by names that we cannot know. */
export function checkHostsOf(server: Server, otherNames: readonly string[] = []): HostCheck {
  const { address } = server.address() as AddressInfo;
  if (!LOOPBACK_ADDRESS.test(address)) return () => true;
  const names = new Set([...OWN_NAMES, bracketed(address), ...otherNames]);
  return ({ headers }) => names.has(readHostName(headers.host ?? "") ?? "");
}
