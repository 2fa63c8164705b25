// Reads what the user runs from the doctor's options: the servers, and the settings of the first.

import { ConformError } from "../../util/errors.js";
import { readForeignCommand } from "./finding/foreign-command.js";
import { findOnThisMachine, findStartedBy } from "./finding.js";
import type { DoctorOptions } from "./options.js";
import { conformCommand } from "./own-program.js";
import {
  DOCTOR_ENGINES,
  findCommandOwner,
  namesPrograms,
  openNamedPrograms,
  openProgram,
} from "./user-set-up/programs.js";
import { readAddressedSetUp, readRunningSetUp } from "./user-set-up/running.js";
import { readSetUpOf, type UserSetUp } from "./user-set-up/settings.js";

export type { UserSetUp };

const givesSettings = ({ command = [], serverArgs = [], template, modelFile }: DoctorOptions): boolean =>
  command.length + serverArgs.length > 0 || (template ?? modelFile) !== undefined;

export const namesServer = (options: DoctorOptions): boolean =>
  Boolean(options.server?.length) || givesSettings(options) || namesPrograms(options);

/** The command may be that of a server which conform cannot start. */
function withNextStep(error: unknown): never {
  if (error instanceof ConformError)
    error.message += `\nTo check a server of any kind, start it and run: ${conformCommand("doctor")}`;
  throw error;
}

async function readTypedSetUp(options: DoctorOptions): Promise<UserSetUp> {
  const { command: words = [], serverArgs = [] } = options;
  const command = await findCommandOwner(words);
  const [own, others] = await Promise.all([
    command ? openProgram(command.engine, { value: command.location }, options).catch(withNextStep) : [],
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

export async function readUserSetUp(options: DoctorOptions): Promise<UserSetUp> {
  const { command = [], server: [address, ...others] = [] } = options;
  if (!namesServer(options)) return readRunningSetUp(await findOnThisMachine(options), options);
  if (address !== undefined && givesSettings(options))
    throw new ConformError(
      "a live server has its own template and flags. To have others tried, give its command line after --, and no address",
    );
  if (address !== undefined) return readAddressedSetUp(address, others, options);
  const foreign = readForeignCommand(command);
  return foreign ? readRunningSetUp(await findStartedBy(foreign, options), options) : readTypedSetUp(options);
}
