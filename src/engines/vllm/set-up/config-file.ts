// `--config FILE` gives vLLM its flags as YAML. Those of the command line win.
import { parse } from "yaml";
import { ConformError, explaining } from "../../../util/errors.js";
import { isObject, type Json, stringifyJson } from "../../../util/json.js";
import { readTextFile } from "../../../util/text-file.js";
import type { Variable } from "../../set-up.js";

/** A switch has no value, and of a list the first item shows that the flag is in use. */
function spell(value: Json | undefined): string {
  if (value === true) return "";
  if (Array.isArray(value)) return spell(value[0]);
  return isObject(value) ? stringifyJson(value) : String(value);
}

export function readConfigFile(file: string): Variable[] {
  const text = readTextFile(file);
  const config: Json = explaining(`cannot read ${file}`, () => parse(text, { prettyErrors: false })) ?? {};
  if (!isObject(config))
    throw new ConformError(`cannot read ${file}: it must map vLLM's flags to their values`);
  return Object.entries(config)
    .filter(([, value]) => value !== false && value !== null)
    .map(([name, value]) => ({ name, value: spell(value), flag: `--${name.replaceAll("_", "-")}`, file }));
}
