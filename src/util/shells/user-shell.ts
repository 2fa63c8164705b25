// The shell into which the user will paste what conform prints.
import { ConformError } from "../errors.js";
import { SHELLS, type Shell, type Word } from "./command.js";
import { writeArguments, writeCommand } from "./write.js";

/** The system sets this path too, but only a running PowerShell adds the user's folder, or that of version 7. */
const ADDED_BY_POWERSHELL = /\\Users\\[^;]*PowerShell\\Modules|\\PowerShell\\7/i;

export function userShell(env = process.env, platform = process.platform): Shell {
  if (env.CONFORM_SHELL) {
    const named = SHELLS.find((shell) => shell === env.CONFORM_SHELL?.trim().toLowerCase());
    if (named) return named;
    throw new ConformError(`CONFORM_SHELL is ${env.CONFORM_SHELL}. It must be one of ${SHELLS.join(", ")}`);
  }
  // Git Bash and MSYS2 set MSYSTEM.
  if (platform !== "win32" || env.MSYSTEM) return "posix";
  // The parent process would not tell, since npx runs everything through cmd.exe.
  return ADDED_BY_POWERSHELL.test(env.PSModulePath ?? "") ? "powershell" : "cmd";
}

/** A command without variables, for the user's shell. */
export const commandLine = (...words: Word[]): string => writeCommand(userShell(), { words });

/** One argument of such a command. */
export const commandWord = (word: string): string => writeArguments(userShell(), [word]);
