import { builtinFormats } from "../formats/builtin.js";
import type { Registry } from "../formats/registry.js";
import { loadPlugin, type Plugin } from "../formats/plugin-module.js";
import { repeatable } from "./options.js";

export const formatsOption = repeatable("A module that declares formats of your own");

/** For the commands that have no columns, --parser says the same as --formats. */
export const formatsOrParserOption = { ...formatsOption, alias: "parser" } as const;

export async function loadFormats(paths: string[] = [], plugins: Plugin[] = []): Promise<Registry> {
  const all = [...(await Promise.all(paths.map(loadPlugin))), ...plugins];
  return builtinFormats.with(all.flatMap(({ formats }) => formats));
}
