// Newer builds take settings from a `config.ini` of the system's and one of the user's. Variables and flags win over both.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../../puppet/temporary-folder.js";
import { readTextFile } from "../../../util/text-file.js";
import type { Variable } from "../../set-up.js";
import type { Binary } from "../puppet/binary.js";
import { CONFIG_FILE, listConfigFiles, lookingForConfigIn } from "../server/config-places.js";
import { withoutServerVariables } from "../server/environment.js";
import { findOption, readOptions } from "../server/options.js";

/** What stands before any section is in `default`, and wins over `*`. Other sections are for a router's models. */
const SECTIONS_IN_FORCE = ["*", "default"];

function readEntries(file: string): [key: string, value: string][] {
  const entries: { section: string; key: string; value: string }[] = [];
  let section = "default";
  for (const line of readTextFile(file).split(/\r\n?|\n/)) {
    const text = line.replace(/[;#].*/, "").trim();
    section = /^\[(.*)\]$/.exec(text)?.[1]?.trim() ?? section;
    const [, key, value = ""] = /^([\w.-]+)\s*=\s*(.*)$/.exec(text) ?? [];
    if (key) entries.push({ section, key, value });
  }
  return SECTIONS_IN_FORCE.flatMap((name) =>
    entries.filter((entry) => entry.section === name).map(({ key, value }): [string, string] => [key, value]),
  );
}

/** Its help does not tell. A build that reads the file stops at one that is malformed, before it prints its version. */
async function readsConfigFile(binary: Binary): Promise<boolean> {
  const folder = makeTemporaryFolder("conform-puppet-");
  try {
    mkdirSync(dirname(join(folder, CONFIG_FILE)));
    writeFileSync(join(folder, CONFIG_FILE), "[\n");
    const env = { ...withoutServerVariables(), ...lookingForConfigIn(folder) };
    return !/^version: /m.test(await binary.fetchVersion(env));
  } finally {
    removeTemporaryFolder(folder);
  }
}

/** The later of two settings wins. */
export async function readConfigFiles(binary: Binary, env: NodeJS.ProcessEnv): Promise<Variable[]> {
  const files = listConfigFiles(env);
  if (files.length === 0 || !(await readsConfigFile(binary))) return [];
  const options = readOptions(binary.help);
  return files.flatMap((file) =>
    readEntries(file).flatMap(([name, value]) => {
      const flag = findOption(options, name)?.flag;
      return flag ? { name, value, flag, file } : [];
    }),
  );
}
