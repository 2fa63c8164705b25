// Finds the secrets of a command line, which results, messages and printed commands would otherwise repeat.
import { asOwnWord } from "../../util/plain-keys.js";
import { MASK, type Part, withHomeFolder } from "../../util/shells/command.js";
import { anyOf } from "../../util/text.js";
import { findAssignments, isReference, isSecretName } from "./assignments.js";
import { withPortableHome } from "./own-paths.js";
import { PieceIndex } from "./piece-index.js";
import { findSecrets, HOME, looksRandom } from "./secrets.js";

const SETTING = /^(?:\d{1,5}|true|false|yes|no|on|off|none|auto)$/i;
/** These take a secret, even if it looks like a setting. */
const ALWAYS_SECRET = /(?:api[-_]?key|hf[-_]token|password)$/i;
/** A flag that takes no value. */
const SWITCH = /^(?:no|use|with|without|ask|skip|require)-/;
const SHORT_TOKEN_FLAG = /(?<!\S)-hft(?=[\s=]|$)/g;

export interface CommandSecret {
  /** The place of its word in the command. */
  word: number;
  /** All of that word, or a part, as in `HF_TOKEN=…`, a URL or a wrapper's whole command. */
  secret: string;
  /** Where it starts in the word. */
  at: number;
  /** A name for an environment variable that holds it, such as `HF_TOKEN` or `API_KEY`. */
  variable: string;
}

type Named = { name: string; value: string };

const withLongFlags = (text: string): string => text.replace(SHORT_TOKEN_FLAG, "--hf-token");

const holdsSecret = ({ name, value }: Named): boolean =>
  !SWITCH.test(name) &&
  (ALWAYS_SECRET.test(name) ? !/^(?:\$\{?\w+\}?|\*+|)$/.test(value) : isSecretValue(value));

const isSecretValue = (value: string): boolean => value !== "" && !isReference(value) && !SETTING.test(value);

/** In a command, even a plain word after `TOKEN=` or `--password` is the secret. */
async function secretsInText(command: string): Promise<Named[]> {
  const assigned = findAssignments(withLongFlags(command))
    .filter(({ operator }) => operator === "=" || operator.trim() === "")
    .filter(holdsSecret);
  const shaped = (await findSecrets(command)).filter(({ kind }) => kind !== HOME);
  const withPrefix = shaped.map(({ before, text, onlyInPlace }) =>
    !onlyInPlace && /^\w[\w.-]*$/.test(before) ? before + text : text,
  );
  return [...assigned, ...withPrefix.map((value) => ({ name: "secret", value }))];
}

/** A random one counts wherever it stands. Another may also be a folder's name, as `local` is. */
function patternFor(secrets: readonly string[]): RegExp {
  const random = secrets.filter((secret) => looksRandom(secret));
  return new RegExp(
    String.raw`${anyOf(random)}|${asOwnWord(secrets)}|(?<=\s-p)(?:${anyOf(secrets)})(?!\S)`,
    "g",
  );
}

/** The value that the word gives to a secret's flag or variable. */
function namedValue(word: string, previous = ""): Named | undefined {
  const flag = /^--([\w.-]+)$/.exec(withLongFlags(previous))?.[1];
  if (flag !== undefined && isSecretName(flag) && !word.startsWith("--")) return { name: flag, value: word };
  // With a space after the value, the word is a wrapper's whole command.
  const [, name = "", value = ""] = /^(?:--)?([\w.-]+)=(\S*)$/.exec(withLongFlags(word)) ?? [];
  return isSecretName(name) ? { name, value } : undefined;
}

async function secretsInWord(word: string, previous?: string): Promise<(Named & { at: number })[]> {
  const named = namedValue(word, previous);
  if (named) return holdsSecret(named) ? [{ ...named, at: word.length - named.value.length }] : [];
  const found = await secretsInText(word);
  return [...word.matchAll(patternFor(found.map(({ value }) => value)))].flatMap(({ 0: text, index: at }) =>
    found
      .filter(({ value }) => value === text)
      .slice(0, 1)
      .map((secret) => ({ ...secret, at })),
  );
}

/** In their order. Two secrets never share a variable. */
export async function listCommandSecrets(words: readonly string[]): Promise<CommandSecret[]> {
  const secrets: CommandSecret[] = [];
  for (const [word, text] of words.entries())
    for (const { name, value, at } of await secretsInWord(text, words[word - 1])) {
      const stem = name.replace(/\W/g, "_").toUpperCase();
      const isTaken = secrets.some(({ variable }) => variable === stem);
      const variable =
        secrets.find(({ secret }) => secret === value)?.variable ??
        (isTaken ? `${stem}_${secrets.length + 1}` : stem);
      secrets.push({ word, secret: value, at, variable });
    }
  return secrets;
}

/** The words with a variable in place of each secret, and without the name of the user's home folder. */
export async function hideSecrets(words: readonly string[]): Promise<Part[][]> {
  const secrets = await listCommandSecrets(words);
  const portable = (text: string): Part[] => withHomeFolder(withPortableHome(text));
  return words.map((text, place) => {
    const parts: Part[] = [];
    let done = 0;
    for (const { at, secret, variable } of secrets.filter(({ word }) => word === place)) {
      parts.push(...portable(text.slice(done, at)), { secret: variable });
      done = at + secret.length;
    }
    return [...parts, ...portable(text.slice(done))];
  });
}

export type Mask = (text: string) => string;

/** Undefined if the command holds no secret. */
export async function maskFor(command: string): Promise<Mask | undefined> {
  // A mere path, with or without a label, has no place for one, and is not worth loading the rules.
  if (!/[\s@?]/.test(command)) return undefined;
  const secrets = (await secretsInText(command)).map(({ value }) => value);
  if (secrets.length === 0) return undefined;
  const pattern = patternFor(secrets);
  const pieces = new PieceIndex();
  for (const secret of secrets.filter((each) => looksRandom(each)))
    pieces.set(secret, "\0".repeat(secret.length));
  return (text) => pieces.replaceIn(text.replace(pattern, MASK)).replace(/\0+/g, MASK);
}
