// Reads what the user runs from the doctor's options: the servers, and the settings of the first.
import { maskFor } from "../../cases/redaction/command-secrets.js";
import { ignore, labelled, serverKey } from "../../core/options.js";
import type { Engine } from "../../engines/engine.js";
import { genericEngine } from "../../engines/generic.js";
import type { Program } from "../../engines/program.js";
import { DEFAULT_ENGINE, REPLAY_ENGINES } from "../../engines/registry.js";
import type { ServerCommand } from "../../engines/set-up.js";
import { loadFormats } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { loadConfig } from "../../recorder/config.js";
import { isAddress } from "../../replay/targets/engine-target.js";
import { withPublishedFormat } from "../../templates/published-format.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import { displayUrl, serverUrl } from "../../util/http.js";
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
}

export const DOCTOR_ENGINES = REPLAY_ENGINES.filter(({ loadPrograms }) => loadPrograms);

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
): Promise<Program[]> {
  if (isAddress(location))
    throw new ConformError(
      `doctor needs the binary for --${engine.replay?.flag}. For a live model, use --server URL`,
    );
  const mask = (await maskFor(location)) ?? String;
  try {
    const support = await engine.loadPrograms?.();
    return support ? [await support.open({ engine, location, label: label ?? mask(location), options })] : [];
  } catch (error) {
    throw error instanceof ConformError ? new ConformError(mask(error.message)) : error;
  }
}

function toLiveServer(option: string, options: DoctorOptions): Program {
  const { label, value: location } = labelled(option);
  return new LiveServer({
    engine: genericEngine,
    location,
    label: label ?? displayUrl(serverUrl(location)),
    options,
  });
}

async function listServers(
  command: OwnedCommand | undefined,
  options: DoctorOptions,
): Promise<UserSetUp["servers"]> {
  const opened = await Promise.all([
    ...(command ? [openProgram(command.engine, { value: command.location }, options)] : []),
    ...DOCTOR_ENGINES.flatMap((engine) =>
      (options[engine.replay.option] ?? []).map((option) => openProgram(engine, labelled(option), options)),
    ),
  ]);
  const live = (options.server ?? []).map((option) => toLiveServer(option, options));
  if (live.length > 0 && opened.length > 0)
    throw new ConformError(
      "give either --server, or binaries to try. A live model and the puppet cannot be compared",
    );
  const [first, ...others] = [...opened.flat(), ...live];
  const flags = DOCTOR_ENGINES.map(({ replay }) => `--${replay.flag} ${replay.placeholder}`).join(", ");
  if (!first)
    throw new ConformError(
      `doctor needs your server: its command line after --, or ${flags} or --server URL`,
    );
  return [first, ...others];
}

const describeUnchecked = (flags: string[] = []): string[] =>
  flags.length > 0
    ? [`These flags were not checked, since they need the real model: ${flags.join(" ")}.`]
    : [];

export async function readUserSetUp(options: DoctorOptions): Promise<UserSetUp> {
  const { command: words = [], serverArgs = [], paths = [], client = [], warn = ignore } = options;
  const command = await findCommandOwner(words);
  const servers = await listServers(command, options);
  const [server] = servers;
  const args = [...(command?.args ?? words), ...serverArgs];
  if (
    isLive({ server }) &&
    (args.length > 0 || options.template !== undefined || options.modelFile !== undefined)
  )
    throw new ConformError(
      "a live server has its own template and flags. To have others tried, give its command line after --",
    );

  const known = await loadFormats(options.formats);
  const {
    templateSource,
    isFromHub = false,
    uncheckedFlags,
    notes = [],
    ...settings
  } = await server.readSettings({
    front: command?.front,
    args,
    formats: known,
    templateFrom: (source) => templateFrom(source, serverKey()),
    checksAgents: paths.length === 0 || client.length > 0,
    mayFetch: options.fetchTemplate ?? false,
  });
  const { template } = settings;
  return {
    servers,
    setUp: { ...settings, ...AS_IT_IS, server, format: loadConfig(options.config).format || undefined },
    mayFetch: options.fetchTemplate ?? isFromHub,
    formats:
      template && templateSource ? await withPublishedFormat(known, template, templateSource, warn) : known,
    notes: [...describeUnchecked(uncheckedFlags), ...notes],
  };
}
