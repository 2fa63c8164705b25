// Changes one model's section in the text of a router's preset. All else stays as the user wrote it.
import type { StartEdit } from "../../places.js";
import { llamaFlags } from "../flags.js";

/** The format has no quotes. These would end a value or a name, or be trimmed from it. */
const UNWRITABLE_VALUE = /[;#\r\n]|^\s|\s$/;
const UNWRITABLE_NAME = /[\]\r\n]|^\*$/;
const SECTION = /^\[\s*([^\]]*)\]/;
const ENTRY = /^([a-z_][\w.-]*)\s*=/i;

/** A key is a flag without its dashes, or the flag's variable. */
function flagOf(line: string): string | undefined {
  const key = ENTRY.exec(line)?.[1];
  if (key === undefined) return undefined;
  const short = llamaFlags.list([`-${key}`])[0]?.name;
  return short?.startsWith("--")
    ? short
    : `--${key
        .replace(/^LLAMA_ARG_/, "")
        .toLowerCase()
        .replaceAll("_", "-")}`;
}

/** `jinja = false` reaches the server as `--no-jinja`. */
const withoutNegation = (flag: string): string => flag.replace(/^--no-/, "--");

/** Undefined where a value cannot be written, or a flag that has to go is set somewhere else. */
export function editPreset(text: string, model: string, { add, drop }: StartEdit): string | undefined {
  const added = llamaFlags.list(add);
  const isWritable = added.every(
    ({ values }) => values.length < 2 && !UNWRITABLE_VALUE.test(values[0] ?? ""),
  );
  if (!isWritable || UNWRITABLE_NAME.test(model)) return undefined;
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const isOwnSection = (line: string): boolean => SECTION.exec(line)?.[1] === model;
  if (!lines.some(isOwnSection)) lines.push(...(lines.length > 0 ? [""] : []), `[${model}]`);
  // Of two sections with one name, the router takes only the later.
  const start = lines.findLastIndex(isOwnSection) + 1;
  const next = lines.findIndex((line, at) => at >= start && SECTION.test(line));
  const end = next < 0 ? lines.length : next;
  const section = lines.slice(start, end);

  const settingOf = (line: string): string => withoutNegation(flagOf(line) ?? "");
  const replaced = added.map(({ name }) => withoutNegation(name));
  const dropped = drop.map(withoutNegation).filter((name) => !replaced.includes(name));
  if (!dropped.every((name) => section.map(settingOf).includes(name))) return undefined;
  const kept = section.filter((line) => ![...dropped, ...replaced].includes(settingOf(line)));
  const entries = added.map(({ name, values: [value = "true"] }) => `${name.slice(2)} = ${value}`);
  kept.splice(kept.findLastIndex((line) => ENTRY.test(line)) + 1, 0, ...entries);
  return [...lines.slice(0, start), ...kept, ...lines.slice(end), ""].join(lineEnd);
}
