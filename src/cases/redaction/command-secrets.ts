// Hides the secrets of a command line, which results and messages would otherwise repeat.
import { anyOf } from "../../util/text.js";
import { findAssignments, isReference } from "./assignments.js";
import { withoutCutSecret } from "./redactor.js";
import { findSecrets, HOME } from "./secrets.js";

/** The same for every secret, so that a column keeps its label when a token is renewed. */
const MASK = "***";
const SETTING = /^(?:\d{1,5}|true|false|yes|no|on|off|none|auto)$/i;
/** A flag that takes no value. */
const SWITCH = /^(?:no|use|with|without|ask|skip|require)-/;

/** In a command, even a plain word after `TOKEN=` or `--password` is the secret. */
function assignedSecrets(command: string): string[] {
  return findAssignments(command)
    .filter(({ name, operator }) => operator === "=" || (operator.trim() === "" && !SWITCH.test(name)))
    .map(({ value }) => value)
    .filter((value) => !isReference(value) && !SETTING.test(value));
}

export type Mask = (text: string) => string;

/** Undefined if the command holds no secret. */
export async function maskFor(command: string): Promise<Mask | undefined> {
  // A mere path, with or without a label, has no place for one, and is not worth loading the rules.
  if (!/[\s@?]/.test(command)) return undefined;
  const found = (await findSecrets(command)).filter(({ kind }) => kind !== HOME);
  const secrets = [...found.map(({ text }) => text), ...assignedSecrets(command)];
  if (secrets.length === 0) return undefined;
  const withPrefix = found.flatMap(({ before, text }) => (/^[\w.-]+$/.test(before) ? before + text : []));
  const all = [...withPrefix, ...secrets];
  // A short secret may also be part of a harmless word.
  const [long, short] = [all.filter(({ length }) => length >= 8), all.filter(({ length }) => length < 8)];
  const pattern = new RegExp(`${anyOf(long)}|(?<![A-Za-z\\d])(?:${anyOf(short)})(?![A-Za-z\\d])`, "g");
  const masks = new Map(all.map((secret) => [secret, MASK]));
  return (text) =>
    text.replace(pattern, MASK).replace(/[^…]+(?=…)/g, (part) => withoutCutSecret(part, masks));
}
