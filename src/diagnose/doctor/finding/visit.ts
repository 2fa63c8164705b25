// Asks one address what runs there, with a key that belongs to it.
import { serverKey } from "../../../core/options.js";
import { genericEngine } from "../../../engines/generic.js";
import { type Inspection, type InspectOptions, inspectServer } from "../../../engines/inspect.js";
import type { RunningServer } from "../../../engines/running.js";
import type { LocalProcess } from "../../../util/processes/local-process.js";
import { isThisMachine } from "../../../util/this-machine.js";
import type { Lead } from "./leads.js";
import { findServerProcess } from "./local-server.js";

/** A usual port may belong to anything, and nobody should wait for that. */
const GUESS_PATIENCE_MS = 2000;

export interface Visited extends Lead {
  server: RunningServer;
  key?: string;
  /** The one that listens at the address. */
  process?: LocalProcess;
  /** Only settings say that it is a model's server. It may be an agent's way to a service elsewhere. */
  isStrange: boolean;
}

export interface Silent extends Lead {
  server?: undefined;
  error: string;
}

interface VisitOptions {
  /** The user has typed this address. Their own key is then meant for it, and any answer counts. */
  isTyped: boolean;
  /** They have typed a whole route that is not under /v1. */
  namesRoute?: boolean;
  signal?: AbortSignal;
}

/** A gateway may have its API right under the address, as in /openai/chat/completions. */
async function inspectAnyLayout(url: URL, options: InspectOptions, namesRoute: boolean): Promise<Inspection> {
  const usual = await inspectServer(url, options);
  const { server } = usual;
  if (server?.engine !== genericEngine || server.state !== "ready" || server.models.length > 0) return usual;
  const route = new URL(url);
  route.pathname = `${url.pathname.replace(/\/$/, "")}/chat/completions`;
  const other = await inspectServer(route, options);
  if (!other.server) return usual;
  return namesRoute || other.server.models.length > 0 || other.server.state === "key-refused" ? other : usual;
}

export async function visit(
  lead: Lead,
  { isTyped, namesRoute = false, signal }: VisitOptions,
): Promise<Visited | Silent> {
  const { url, mentions } = lead;
  const ownKey = serverKey();
  const keys = [isTyped ? ownKey : undefined, ...mentions.map(({ key }) => key)].filter(Boolean);
  async function ask(key: string | undefined): Promise<Inspection> {
    const found = await (isTyped || mentions.length > 0
      ? inspectAnyLayout(url, { key, signal }, namesRoute)
      : inspectServer(url, { key, signal, timeoutMs: GUESS_PATIENCE_MS }));
    // A web page answers too. So does a gateway that lists no models, so the check goes on.
    if (!found.server || found.showsApi) return found;
    return { ...found, server: { ...found.server, title: "an unknown server" } };
  }

  const first = await ask(keys[0]);
  if (!first.server) return { ...lead, error: first.error };
  const isStrange = !first.showsApi && !isTyped;
  if (isStrange && mentions.length === 0) return { ...lead, error: "it is another program" };
  const { server } = first;
  const process = await findServerProcess(server.engine, url);
  const visited = { ...lead, server, process, isStrange, key: keys[0] };
  if (server.state !== "key-refused") return visited;

  const keyOfProcess = process && (await server.engine.running?.loadLocal?.())?.readKey?.(process);
  const others = [...keys, keyOfProcess, isThisMachine(url) ? ownKey : undefined];
  for (const key of new Set(others.filter((other) => other && other !== keys[0]))) {
    const { server: opened } = await ask(key);
    visited.key = key;
    if (opened && opened.state !== "key-refused") return { ...visited, server: opened };
  }
  return visited;
}
