import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { ConformError, describeError } from "../util/errors.js";
import { builtinFormats } from "./builtin.js";
import { declaredFormat, formatDeclaration } from "./declared-format.js";
import type { Format } from "./format.js";
import type { Registry } from "./registry.js";

export interface Plugin {
  path: string;
  formats: Format[];
  /** Whether it exports a parser of its own. */
  parses: boolean;
}

export async function loadPlugin(path: string): Promise<Plugin> {
  if (!existsSync(path)) throw new ConformError(`cannot load ${path}: no such file`);
  const module = await import(pathToFileURL(resolve(path)).href).catch((error) => {
    throw new ConformError(`cannot load ${path}: ${describeError(error)}`);
  });
  const { formats = [], parse } = { ...module.default, ...module };
  const declared = z.array(formatDeclaration).safeParse(formats);
  if (!declared.success) {
    const [issue] = declared.error.issues;
    throw new ConformError(`${path}: ${["formats", ...(issue?.path ?? [])].join(".")}: ${issue?.message}`);
  }
  const parses = typeof parse === "function";
  if (!parses && declared.data.length === 0)
    throw new ConformError(`${path} exports neither a parse function nor formats`);
  return { path, formats: declared.data.map(declaredFormat), parses };
}

/** The built-in formats, and those that the modules declare. */
export async function loadFormats(paths: readonly string[] = [], plugins: Plugin[] = []): Promise<Registry> {
  const all = [...(await Promise.all(paths.map(loadPlugin))), ...plugins];
  return builtinFormats.with(all.flatMap(({ formats }) => formats));
}
