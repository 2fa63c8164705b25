// Opens the programs that the user has named.
import { maskFor } from "../../../cases/redaction/command-secrets.js";
import { labelled } from "../../../core/options.js";
import type { Engine } from "../../../engines/engine.js";
import type { Program } from "../../../engines/program.js";
import { DEFAULT_ENGINE, REPLAY_ENGINES } from "../../../engines/registry.js";
import type { ChosenServer } from "../../../engines/running.js";
import type { ServerCommand } from "../../../engines/set-up.js";
import { isAddress } from "../../../replay/targets/engine-target.js";
import { ConformError } from "../../../util/errors.js";
import type { DoctorOptions } from "../options.js";

export const DOCTOR_ENGINES = REPLAY_ENGINES.filter(({ loadPrograms }) => loadPrograms);

type OwnedCommand = ServerCommand & { engine: Engine };

/** The default engine is asked last, since it takes any wrapper for one of its own. */
export async function findCommandOwner(words: readonly string[]): Promise<OwnedCommand | undefined> {
  const engines: Engine[] = [...DOCTOR_ENGINES.filter((engine) => engine !== DEFAULT_ENGINE), DEFAULT_ENGINE];
  for (const engine of words.length > 0 ? engines : []) {
    const command = (await engine.loadPrograms?.())?.splitCommand?.(words);
    if (command) return { ...command, engine };
  }
  return undefined;
}

export async function openProgram(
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

export async function openNamedPrograms(options: DoctorOptions): Promise<Program[]> {
  const opening = DOCTOR_ENGINES.flatMap((engine) =>
    (options[engine.replay.option] ?? []).map((option) => openProgram(engine, labelled(option), options)),
  );
  return (await Promise.all(opening)).flat();
}

export const namesPrograms = (options: DoctorOptions): boolean =>
  DOCTOR_ENGINES.some(({ replay }) => options[replay.option]?.length);
