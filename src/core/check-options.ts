import { ConformError } from "../util/errors.js";
import type { Checked, Option, OptionTable } from "./option-kinds.js";

export const toFlag = (name: string): string =>
  name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

/** A URL or a command may hold a key, so only a plain word is quoted. */
function describeValue(value: unknown): string {
  if (typeof value === "string") return /^[\w .#+-]{0,12}$/.test(value) ? `"${value}"` : "this text";
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

function checkValue(subject: string, option: Option, value: unknown): void {
  if (!option.fits(value))
    throw new ConformError(`${subject} takes ${option.takes}, not ${describeValue(value)}`);
  if (typeof value === "string" && option.isEmpty?.(value))
    throw new ConformError(`${subject} is empty. It takes ${option.takes}`);
  if (option.item) for (const item of [value].flat()) checkValue(subject, option.item, item);
}

function describeUnknown(name: string, table: OptionTable): string {
  const letters = (text: string): string => text.replace(/[-_]|s$/g, "").toLowerCase();
  const known = Object.keys(table);
  const meant = known.find((other) => letters(other) === letters(name));
  return `unknown option "${name}". ${meant ? `Did you mean "${meant}"?` : `Known: ${known.sort().join(", ")}`}`;
}

/** A misspelt or mistyped option must not pass in silence: the run would check less than it was asked to. */
export function checkOptions<Table extends OptionTable>(table: Table, options: unknown = {}): Checked<Table> {
  if (typeof options !== "object" || options === null || Array.isArray(options))
    throw new ConformError(`the options must be an object, not ${describeValue(options)}`);
  const values = new Map(Object.entries(options).filter(([, value]) => value !== undefined));
  for (const name of values.keys())
    if (!Object.hasOwn(table, name)) throw new ConformError(describeUnknown(name, table));

  for (const [name, option] of Object.entries(table)) {
    const subject = option.place ? `the option "${name}"` : `--${toFlag(name)}`;
    if (values.has(name)) checkValue(subject, option, values.get(name));
    else if (option.required) throw new ConformError(`${subject} is needed`);
    else if (option.default !== undefined) values.set(name, option.default);
  }
  return Object.fromEntries(values) as Checked<Table>;
}
