// Where newer builds look for a `config.ini`.
import { existsSync } from "node:fs";
import { join } from "node:path";

export const CONFIG_FILE = join("llama.cpp", "config.ini");

const IS_WINDOWS = process.platform === "win32";

/** Those that exist: the system's, and then the user's. */
export function listConfigFiles({ PROGRAMDATA, APPDATA, XDG_CONFIG_HOME, HOME } = process.env): string[] {
  const folders = IS_WINDOWS
    ? [PROGRAMDATA, APPDATA]
    : ["/etc", XDG_CONFIG_HOME || (HOME && join(HOME, ".config"))];
  return folders
    .flatMap((folder) => (folder ? join(folder, CONFIG_FILE) : []))
    .filter((file) => existsSync(file));
}

/** No variable moves the file in `/etc`. */
export const lookingForConfigIn = (folder: string): NodeJS.ProcessEnv =>
  IS_WINDOWS ? { APPDATA: folder, PROGRAMDATA: folder } : { XDG_CONFIG_HOME: folder };
