// The process of a running server, and the place where it is set up.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Engine } from "../../../engines/engine.js";
import type { ChosenServer, Place, RunningServer, ServedModel } from "../../../engines/running.js";
import { findListeners } from "../../../util/processes/listeners.js";
import { type LocalProcess, programName } from "../../../util/processes/local-process.js";
import { isThisMachine, portOf } from "../../../util/this-machine.js";

/** What listens on a port that a container publishes. */
const PORT_PUBLISHER = /^(?:docker-proxy|com\.docker\.|rootless(?:kit|port)|pasta|gvproxy|orbstack)/;

async function findLocalListeners(url: URL): Promise<LocalProcess[]> {
  return isThisMachine(url) ? findListeners(url) : [];
}

/** Undefined also where a tunnel or a proxy has the port, and where several processes may have it. */
export async function findServerProcess(engine: Engine, url: URL): Promise<LocalProcess | undefined> {
  const local = await engine.running?.loadLocal?.();
  if (!local) return undefined;
  const fitting = (await findLocalListeners(url)).filter((found) => local.isServer(found, portOf(url)));
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** For a server whose engine does not know its process. */
async function findOnlyListener(url: URL): Promise<LocalProcess | undefined> {
  const listeners = await findLocalListeners(url);
  const publisher = listeners.find((found) => PORT_PUBLISHER.test(programName(found)));
  if (publisher) return { ...publisher, container: {} };
  return listeners.length === 1 && listeners[0]?.container ? listeners[0] : undefined;
}

async function findPlace(
  { engine, role, url }: RunningServer,
  model: ServedModel,
  listener: LocalProcess | undefined,
): Promise<Place | undefined> {
  if (role === "router" || role === "swapper") {
    const local = await engine.running?.loadLocal?.();
    const file = listener && !listener.container ? local?.findModelsFile?.(listener) : undefined;
    return { kind: role, model: model.id, file };
  }
  const name = engine.running?.findApp?.(listener);
  if (name !== undefined) return { kind: "app", name };
  const found = listener ?? (await findOnlyListener(url));
  if (found?.container) return { kind: "container", ...found.container };
  if (found?.service) return { kind: "systemd", ...found.service };
  return found && { kind: "process", pid: found.pid, folder: found.folder };
}

/** `listener` has the server's own port. A router or a swapper runs each model in another process. */
export async function locate(
  server: RunningServer,
  model: ServedModel,
  listener: LocalProcess | undefined,
): Promise<Pick<ChosenServer, "process" | "place">> {
  const place = await findPlace(server, model, listener);
  if (server.role === "server") return { process: listener, place };
  if (!listener || listener.container || model.innerPort === undefined) return { place };
  return {
    process: await findServerProcess(server.engine, new URL(`http://localhost:${model.innerPort}`)),
    place,
  };
}

/** What a server on another host or in a container does says nothing of a program here. */
export async function findLocalCommand(running: ChosenServer): Promise<string[] | undefined> {
  const { server, model, place, process } = running;
  if (!isThisMachine(server.url) || model.isRemote || place?.kind === "container" || process?.container)
    return undefined;
  return (await server.engine.running?.loadLocal?.())?.findCommand(running);
}

/** The GGUF file that the process has loaded. Its flags may name only a hub's repository, whose files change. */
export function findLocalModelFile({ model: { modelFile }, process }: ChosenServer): string | undefined {
  if (!process || !modelFile?.toLowerCase().endsWith(".gguf")) return undefined;
  const path = resolve(process.folder ?? "", modelFile);
  return existsSync(path) ? path : undefined;
}
