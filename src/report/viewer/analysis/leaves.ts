import { memberPath } from "../../../assert/diff.js";
import { isObject, type Json, stringifyJson } from "../../../util/json.js";

export interface Leaf {
  path: string;
  /** The keys that are written between the leaf before and this one. */
  keys: string[];
  value: Json;
}

/** The strings, numbers, literals and empty containers in a value, in order. */
export function listLeaves(root: Json, rootPath = ""): Leaf[] {
  const leaves: Leaf[] = [];
  function walk(value: Json, path: string, keys: string[]): void {
    const members = isObject(value) ? Object.entries(value) : [];
    if (Array.isArray(value) && value.length > 0)
      for (const [index, item] of value.entries()) walk(item, `${path}[${index}]`, index === 0 ? keys : []);
    else if (members.length > 0)
      for (const [index, [key, item = null]] of members.entries())
        walk(item, memberPath(path, key), index === 0 ? [...keys, key] : [key]);
    else leaves.push({ path, keys, value });
  }
  walk(root, rootPath, []);
  return leaves;
}

export const textOf = (value: Json): string => (typeof value === "string" ? value : stringifyJson(value));

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" ? "number" : typeof value;
}

export const isWithin = (path: string, outer: string): boolean =>
  path.startsWith(outer) && /^(?:$|[.[])/.test(path.slice(outer.length));
