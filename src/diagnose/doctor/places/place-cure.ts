// Writes a cure that was tried as steps, for the place where the user's server is set up.
import { flags } from "../../../core/options.js";
import type { FixFiles, Step } from "../../../engines/places.js";
import type { ChosenServer } from "../../../engines/running.js";
import { portOf } from "../../../util/this-machine.js";
import type { TestedSetUp } from "../search.js";
import { isLive, type SetUp } from "../set-up.js";
import { withAbsolutePaths } from "./absolute-paths.js";
import { proxyUrlFor, type SeparateProxy, writeSeparateProxy } from "./proxy.js";
import { isEdit, openPlace, type PlaceContext, type StartChange, writeStart } from "./start.js";

const MAY_LACK_RAW_OUTPUT =
  "The repair was tried with the raw output at hand. The proxy says at its start whether it gets that from this address.";

/** The words of a cure, as a shell would get them. */
interface CureWords extends Omit<SeparateProxy, "words"> {
  server: readonly string[];
  /** Absent where the cure needs none. */
  proxy?: SeparateProxy["words"];
}

interface PlacedCure {
  /** Those that go before the shell's command, or take its place. */
  steps: Step[];
  /** The server has to be started anew, by the shell's command. */
  needsCommand: boolean;
  /** Where agents reach the server afterwards, if that is another address. */
  newUrl?: URL;
}

function findStartChange(base: SetUp, { setUp, changes }: TestedSetUp, words: CureWords): StartChange {
  const { syntax } = setUp.server;
  const [before, after] = [
    syntax.list(base.args),
    syntax.list(words.server).filter(({ name }) => name !== ""),
  ];
  const isNew = ({ words }: { words: string[] }): boolean =>
    !before.some((was) => was.words.join("\0") === words.join("\0"));
  const variables = Object.fromEntries(changes.flatMap((change) => Object.entries(change.variables ?? {})));
  const inEnvironment = base.variables.filter(({ file }) => file === undefined);
  const stays = (wanted: string): boolean => setUp.variables.some(({ name }) => name === wanted);
  return {
    add: after.filter(isNew).flatMap((flag) => flag.words),
    drop: before
      .map(({ name }) => name)
      .filter((name) => name !== "" && !after.some((flag) => flag.name === name)),
    variables,
    contextSize: changes.findLast(({ context }) => context !== undefined)?.context,
    otherServer: setUp.server === base.server || isLive(setUp) ? undefined : words.server,
    kept: inEnvironment.filter(({ name }) => stays(name) && !(name in variables)),
    unset: inEnvironment.map(({ name }) => name).filter((name) => !stays(name)),
    files: words.files,
  };
}

async function writeModel({ server, modelSettings }: SetUp, files: FixFiles): Promise<Step[]> {
  const { running, options, engine, location } = server;
  const model = running?.model.id ?? options.model;
  if (!modelSettings || model === undefined) return [];
  const [program] = withAbsolutePaths([location]).words;
  return (await engine.loadPlaces?.())?.writeModel?.(modelSettings, { model, program, running }, files) ?? [];
}

const isStartedByHand = ({ place }: ChosenServer): boolean => place === undefined || place.kind === "process";

/** In front of the server's own command, the proxy takes its port and reads its log. It speaks no TLS. */
const canStandInFront = ({ place, server }: ChosenServer): boolean =>
  place?.kind === "swapper" ||
  ((place?.kind === "systemd" || place?.kind === "router") && server.url.protocol === "http:");

/** A router gives each model's process an address of its own, which is not the one that agents use. */
function findAddress(setUp: SetUp, { running, support }: PlaceContext): string[] {
  const { place, process, server } = running;
  const ofRouter = support.syntax?.value(process?.parent?.words ?? [], "--host");
  const host = place?.kind === "router" ? ofRouter : setUp.server.readAccess(setUp).host;
  return flags({ host, port: portOf(server.url) });
}

export async function placeCure(
  base: SetUp,
  cure: TestedSetUp,
  words: CureWords,
  files: FixFiles,
): Promise<PlacedCure> {
  const { setUp } = cure;
  const steps = await writeModel(setUp, files);
  const change = findStartChange(base, cure, words);
  const { running } = isLive(setUp) ? setUp.server : base.server;
  // A process that was not found cannot be started anew by our command, whose settings would be guessed.
  const isKnown = running === undefined || running.process !== undefined;
  if (!running || (!isLive(setUp) && isKnown && isStartedByHand(running)))
    return { steps, needsCommand: steps.length === 0 || isEdit(change) || words.proxy !== undefined };

  const context = await openPlace(running, files);
  if (words.proxy && !isLive(setUp) && canStandInFront(running)) {
    const proxy = { words: words.proxy, address: findAddress(setUp, context) };
    return { steps: [...steps, ...(await writeStart({ ...change, proxy }, context))], needsCommand: false };
  }
  if (isEdit(change)) steps.push(...(await writeStart(change, context)));
  if (!words.proxy) return { steps, needsCommand: false };
  steps.push(...(await writeSeparateProxy({ ...words, words: words.proxy }, context)));
  if (setUp.repair && !isLive(setUp)) steps.push({ text: MAY_LACK_RAW_OUTPUT });
  return { steps, needsCommand: false, newUrl: proxyUrlFor(running.server.url) };
}
