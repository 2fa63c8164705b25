// Writes a change in the way that a running server starts, for the place where that is set up.
import { isAbsolute } from "node:path";
import type { FixFiles, PlaceSupport, StartEdit, Step } from "../../../engines/places.js";
import type { ChosenServer, Place } from "../../../engines/running.js";
import type { Variable } from "../../../engines/set-up.js";
import { withAbsoluteProgram } from "../own-program.js";
import { writeByHand } from "./by-hand.js";
import { writeForContainer } from "./container.js";
import { type Container, findContainer } from "./container-facts.js";
import { findStartScript, type Service, writeDropIn } from "./systemd.js";

export interface StartChange extends StartEdit {
  /** The command of another build or engine, which takes the place of the server's. */
  otherServer?: readonly string[];
  /** The user's variables that are to stay, and those that have to go. */
  kept?: readonly Variable[];
  unset?: readonly string[];
  /** The files of the fix that these name. */
  files?: readonly string[];
}

export interface PlaceContext {
  running: ChosenServer;
  support: PlaceSupport;
  files: FixFiles;
  container?: Container;
}

export async function openPlace(running: ChosenServer, files: FixFiles): Promise<PlaceContext> {
  const { server, place } = running;
  const support = (await server.engine.loadPlaces?.()) ?? {};
  const container = place?.kind === "container" ? await findContainer(server.url, place.id) : undefined;
  return { running, support, files, container };
}

export const isEdit = ({ add, drop, variables, otherServer, unset = [] }: StartChange): boolean =>
  add.length + drop.length + Object.keys(variables).length + unset.length > 0 || otherServer !== undefined;

const listProxyWords = ({ proxy }: StartChange): string[] =>
  proxy ? [...proxy.words, ...proxy.address, "--"] : [];

const putProxyInFront = (words: readonly string[], where: string): Step[] =>
  words.length > 0 ? [{ text: `In ${where}, put this in front of the server:`, words }] : [];

/** The words of the process, with the edit. Undefined where they are not known. */
function editOwnCommand({ add, drop, otherServer }: StartChange, { running, support }: PlaceContext) {
  if (otherServer) return otherServer;
  const [typed, ...args] = running.process?.words ?? [];
  if (typed === undefined) return undefined;
  // A link that the unit names leads to the next build too.
  const program = isAbsolute(typed) ? typed : (running.process?.executable ?? typed);
  if (add.length + drop.length === 0) return [program, ...args];
  return support.syntax && [program, ...support.syntax.edit(args, drop, add)];
}

async function changeService(service: Service, change: StartChange, context: PlaceContext): Promise<Step[]> {
  const { add, drop, otherServer, kept = [], unset = [], files = [] } = change;
  const proxy = listProxyWords(change);
  const variables = Object.entries(change.variables).map(([name, value]) => ({ name, value }));
  if (add.length + drop.length + proxy.length === 0 && !otherServer)
    return writeDropIn(service, { variables, unset, files: [] }, context.files);
  const script = await findStartScript(service, context.running);
  const command = editOwnCommand(change, context);
  if (script === undefined && command)
    return writeDropIn(
      service,
      { command: [...proxy, ...command], variables: [...kept, ...variables], unset, files },
      context.files,
    );
  const where =
    script === undefined ? service.unit : `the command that ${service.unit} runs through ${script}`;
  return [...putProxyInFront(proxy, where), ...writeByHand(change, where, `Then restart ${service.unit}.`)];
}

/** The engine's own way, where it has one that can say all of the change. */
async function writeForEngine(change: StartChange, { running, support, files }: PlaceContext) {
  const { otherServer, unset = [], proxy } = change;
  if (otherServer || unset.length > 0) return undefined;
  const started = proxy && { ...proxy, words: withAbsoluteProgram(proxy.words) };
  return support.writeStart?.({ ...change, proxy: started }, running, files);
}

type ModelsFile = Extract<Place, { kind: "swapper" | "router" }>;

async function changeModelsFile(
  place: ModelsFile,
  change: StartChange,
  context: PlaceContext,
): Promise<Step[]> {
  const { title } = context.running.server;
  const { proxy } = change;
  const where = `the settings that ${title} has for ${place.model}${place.file === undefined ? "" : ` (${place.file})`}`;
  const restart = `Then restart ${title}.`;
  if (place.kind === "swapper") {
    // A swapper gives each model a port anew.
    const inFront = proxy ? [...proxy.words, "--port", "PORT", "--"] : [];
    const then = proxy ? `For PORT, write what the server's own --port has. ${restart}` : restart;
    return (
      (await writeForEngine(change, context)) ?? [
        ...putProxyInFront(inFront, where),
        ...writeByHand(change, where, then),
      ]
    );
  }
  const ofModel = { ...change, proxy: undefined };
  const edited = isEdit(ofModel) ? await writeForEngine(ofModel, context) : [{ text: restart }];
  return [
    ...putProxyInFront(listProxyWords(change), `what starts ${title}`),
    ...(edited ?? writeByHand(change, where, restart)),
  ];
}

export async function writeStart(change: StartChange, context: PlaceContext): Promise<Step[]> {
  const { running, support, files, container } = context;
  const { place, server } = running;
  if (place?.kind === "systemd") return changeService(place, change, context);
  if (place?.kind === "container") return writeForContainer(container, change, files, support.syntax);
  if (place?.kind === "swapper" || place?.kind === "router") return changeModelsFile(place, change, context);
  const own = await writeForEngine(change, context);
  return own ?? writeByHand(change, `what starts ${server.title}`, `Then restart ${server.title}.`);
}
