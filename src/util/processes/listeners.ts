// Finds the processes behind an address of this machine. Where the system does not tell, there are none.
import { bareHost, portOf } from "../this-machine.js";
import { findWithProc } from "./linux.js";
import type { Listener, LocalProcess } from "./local-process.js";
import { findWithLsof } from "./unix.js";
import { findWithPowerShell } from "./windows.js";

const EVERY_ADDRESS = ["*", "0.0.0.0", "::"];
const LOOPBACK = ["127.0.0.1", "::1"];

const FINDERS: Partial<Record<NodeJS.Platform, (port: number) => Promise<Listener[]>>> = {
  linux: findWithProc,
  win32: findWithPowerShell,
};

/** Another process may have the same port on another address. One that names the address gets the connection. */
export async function findListeners(
  url: URL,
  find = FINDERS[process.platform] ?? findWithLsof,
): Promise<LocalProcess[]> {
  const host = bareHost(url);
  const hosts = host === "localhost" || EVERY_ADDRESS.includes(host) ? LOOPBACK : [host];
  const listeners = await find(portOf(url));
  const exact = listeners.filter(({ address }) => hosts.includes(address));
  const reached =
    exact.length > 0 ? exact : listeners.filter(({ address }) => EVERY_ADDRESS.includes(address));
  return [...new Map(reached.map(({ process: found }) => [found.pid, found])).values()];
}
