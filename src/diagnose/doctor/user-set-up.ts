// Reads what the user runs from the doctor's options: the servers, and the settings of the first.

import { PROFILES } from "../../cases/profiles/cases.js";
import { maskFor } from "../../cases/redaction/command-secrets.js";
import { CLIENTS, type Client } from "../../core/clients.js";
import { ignore, labelled, serverKey } from "../../core/options.js";
import type { Engine } from "../../engines/engine.js";
import { genericEngine } from "../../engines/generic.js";
import type { Program } from "../../engines/program.js";
import { DEFAULT_ENGINE, REPLAY_ENGINES } from "../../engines/registry.js";
import type { ChosenServer } from "../../engines/running.js";
import type { ServerCommand, Settings } from "../../engines/set-up.js";
import { loadFormats } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { loadConfig } from "../../recorder/config.js";
import { isAddress } from "../../replay/targets/engine-target.js";
import { DownloadNeeded } from "../../templates/library.js";
import { withPublishedFormat } from "../../templates/published-format.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import { displayUrl } from "../../util/http.js";
import { readAddress } from "./finding/address.js";
import { readForeignCommand } from "./finding/foreign-command.js";
import { findLocalCommand, findLocalModelFile } from "./finding/local-server.js";
import { describeLocalCheck } from "./finding/wording.js";
import { type Found, findAtAddress, findOnThisMachine, findStartedBy } from "./finding.js";
import type { DoctorOptions } from "./options.js";
import { AS_IT_IS, isLive, LiveServer, type SetUp } from "./set-up.js";

export interface UserSetUp {
  /** The first is the one in use. */
  servers: [Program, ...Program[]];
  /** As it is, with no change. */
  setUp: SetUp;
  /** A hub may be asked about the model, since the user has named one or has allowed it. */
  mayFetch: boolean;
  formats: Registry;
  notes: string[];
  /** The user's options, with the model that was found. */
  options: DoctorOptions;
  /** The agents on this machine, where the doctor has looked for them. */
  installed?: readonly Client[];
}

export const DOCTOR_ENGINES = REPLAY_ENGINES.filter(({ loadPrograms }) => loadPrograms);

const LIVE_BESIDE_PUPPET =
  "the server's program is not at hand, and a live model and the puppet cannot be compared. Give either its address, or binaries to try";

type OwnedCommand = ServerCommand & { engine: Engine };

/** The default engine is asked last, since it takes any wrapper for one of its own. */
async function findCommandOwner(words: readonly string[]): Promise<OwnedCommand | undefined> {
  const engines: Engine[] = [...DOCTOR_ENGINES.filter((engine) => engine !== DEFAULT_ENGINE), DEFAULT_ENGINE];
  for (const engine of words.length > 0 ? engines : []) {
    const command = (await engine.loadPrograms?.())?.splitCommand?.(words);
    if (command) return { ...command, engine };
  }
  return undefined;
}

async function openProgram(
  engine: Engine,
  { label, value: location }: { label?: string; value: string },
  options: DoctorOptions,
  running?: ChosenServer,
): Promise<Program[]> {
  if (isAddress(location))
    throw new ConformError(
      `doctor needs the binary for --${engine.replay?.flag}. For a live model, use --server URL`,
    );
  const mask = (await maskFor(location)) ?? String;
  try {
    const support = await engine.loadPrograms?.();
    return support
      ? [await support.open({ engine, location, label: label ?? mask(location), options, running })]
      : [];
  } catch (error) {
    throw error instanceof ConformError ? new ConformError(mask(error.message)) : error;
  }
}

function toLiveServer(option: string, options: DoctorOptions, running?: ChosenServer): Program {
  const { label, value: location } = labelled(option);
  return new LiveServer({
    engine: genericEngine,
    location: running?.server.url.href ?? location,
    label: label ?? displayUrl(readAddress(location)),
    options,
    running,
  });
}

async function openNamedPrograms(options: DoctorOptions): Promise<Program[]> {
  const opening = DOCTOR_ENGINES.flatMap((engine) =>
    (options[engine.replay.option] ?? []).map((option) => openProgram(engine, labelled(option), options)),
  );
  return (await Promise.all(opening)).flat();
}

const describeUnchecked = (flags: string[] = []): string[] =>
  flags.length > 0
    ? [`These flags were not checked, since they need the real model: ${flags.join(" ")}.`]
    : [];

async function readSetUpOf(
  servers: UserSetUp["servers"],
  { front, args }: Pick<Settings, "front" | "args">,
  options: DoctorOptions,
): Promise<UserSetUp> {
  const { paths = [], client = [], warn = ignore, confirm } = options;
  const [server] = servers;
  const known = await loadFormats(options.formats);
  const read = (mayFetch: boolean) =>
    server.readSettings({
      front,
      args,
      formats: known,
      templateFrom: (source) => templateFrom(source, serverKey()),
      checksAgents: paths.length === 0 || client.length > 0,
      mayFetch,
    });
  const {
    templateSource,
    isFromHub = false,
    uncheckedFlags,
    notes = [],
    ...settings
  } = await read(options.fetchTemplate ?? false).catch(async (error) => {
    const mayAsk = error instanceof DownloadNeeded && options.fetchTemplate === undefined;
    if (mayAsk && (await confirm?.("Download the usual template of this model's format from Hugging Face?")))
      return read(true);
    throw error;
  });
  // Its file may have been changed since the server read it.
  const template = (isLive({ server }) ? undefined : server.running?.model.template) ?? settings.template;
  return {
    servers,
    setUp: {
      ...settings,
      template,
      ...AS_IT_IS,
      server,
      format: loadConfig(options.config).format || undefined,
    },
    mayFetch: options.fetchTemplate ?? isFromHub,
    formats:
      template && templateSource ? await withPublishedFormat(known, template, templateSource, warn) : known,
    notes: [...describeUnchecked(uncheckedFlags), ...notes],
    options,
  };
}

/** The server's own program, as if the user had typed its command line. Undefined if that is not on this machine. */
async function readLocalSetUp(running: ChosenServer, options: DoctorOptions): Promise<UserSetUp | undefined> {
  const { engine } = running.server;
  const words = await findLocalCommand(running);
  const command = words && (await engine.loadPrograms?.())?.splitCommand?.(words);
  if (!command) return undefined;
  const withModel = { ...options, modelFile: findLocalModelFile(running) };
  const [own] = await openProgram(engine, { value: command.location }, withModel, running);
  if (!own) return undefined;
  const user = await readSetUpOf([own, ...(await openNamedPrograms(withModel))], command, options);
  return { ...user, notes: [describeLocalCheck(running), ...user.notes] };
}

const namesPrograms = (options: DoctorOptions): boolean =>
  DOCTOR_ENGINES.some(({ replay }) => options[replay.option]?.length);

/** `address` is the value of `--server`, which may have a label. */
async function readRunningSetUp(found: Found, given: DoctorOptions, address?: string): Promise<UserSetUp> {
  const { running, installed } = found;
  const { warn = ignore, addressOnly, paths = [] } = given;
  const options = { ...given, model: running.model.id };
  // Cases at a named address are meant for its model.
  const triesProgram = !addressOnly && (address === undefined || paths.length === 0 || namesPrograms(given));
  const local = triesProgram
    ? await readLocalSetUp(running, options).catch((error) => {
        if (!(error instanceof ConformError) || namesPrograms(given)) throw error;
        warn(`the server is checked from outside, since its program could not be used: ${error.message}`);
      })
    : undefined;
  if (local && (namesPrograms(given) || canTryAll(local, options.client ?? installed)))
    return { ...local, installed };
  if (namesPrograms(given)) throw new ConformError(LIVE_BESIDE_PUPPET);
  const live = toLiveServer(address ?? running.server.url.href, options, running);
  return { ...(await readSetUpOf([live], { args: [] }, options)), installed };
}

/** Some programs replay only some APIs. The running server answers all that it has. */
function canTryAll({ servers: [{ abilities }] }: UserSetUp, agents: readonly string[]): boolean {
  const apis = CLIENTS.filter((client) => agents.includes(client)).map((client) => PROFILES[client].api);
  return apis.every((api) => abilities.apis?.includes(api) ?? true);
}

async function readTypedSetUp(options: DoctorOptions): Promise<UserSetUp> {
  const { command: words = [], serverArgs = [] } = options;
  const command = await findCommandOwner(words);
  const [own, others] = await Promise.all([
    command ? openProgram(command.engine, { value: command.location }, options) : [],
    openNamedPrograms(options),
  ]);
  const [first, ...rest] = [...own, ...others];
  const flags = DOCTOR_ENGINES.map(({ replay }) => `--${replay.flag} ${replay.placeholder}`).join(", ");
  if (!first)
    throw new ConformError(
      `doctor needs your server: its command line after --, or ${flags}. To check one that is running, as it is, run conform doctor alone`,
    );
  const args = [...(command?.args ?? words), ...serverArgs];
  return readSetUpOf([first, ...rest], { front: command?.front, args }, options);
}

async function readAddressedSetUp([address, ...others]: [string, ...string[]], options: DoctorOptions) {
  const { command = [], serverArgs = [], template, modelFile } = options;
  if (command.length + serverArgs.length > 0 || template !== undefined || modelFile !== undefined)
    throw new ConformError(
      "a live server has its own template and flags. To have others tried, give its command line after --, and no address",
    );
  if (others.length > 0 && namesPrograms(options)) throw new ConformError(LIVE_BESIDE_PUPPET);
  const found = await findAtAddress(labelled(address).value, options);
  if (others.length === 0) return readRunningSetUp(found, options, address);
  const openOther = async (other: string): Promise<Program> => {
    const { running } = await findAtAddress(labelled(other).value, options);
    return toLiveServer(other, { ...options, model: running.model.id }, running);
  };
  const user = await readRunningSetUp(found, { ...options, addressOnly: true }, address);
  for (const other of others) user.servers.push(await openOther(other));
  return user;
}

export async function readUserSetUp(options: DoctorOptions): Promise<UserSetUp> {
  const { command = [], serverArgs = [], server: [address, ...others] = [], template, modelFile } = options;
  if (address !== undefined) return readAddressedSetUp([address, ...others], options);
  const foreign = readForeignCommand(command);
  if (foreign) return readRunningSetUp(await findStartedBy(foreign, options), options);
  const isTyped = command.length + serverArgs.length > 0 || (template ?? modelFile) !== undefined;
  if (isTyped || namesPrograms(options)) return readTypedSetUp(options);
  return readRunningSetUp(await findOnThisMachine(options), options);
}
