// Finds what is likely a secret or a person's home folder. It goes by shape, so it can miss one.
import { tryParseJson } from "../../util/json.js";
import {
  findAssignments,
  isPasswordName,
  isReference,
  isSecretName,
  MAX_SECRET_LENGTH,
  NAME_HINT,
} from "./assignments.js";
import { isHomePlaceholder, isPlaceholder } from "./placeholders.js";
import { findServiceTokens, SERVICE_HINT, type ServiceToken } from "./secretlint.js";

export interface Secret {
  /** Such as "an API key". */
  kind: string;
  /** What says which kind it is, and stays. */
  before: string;
  text: string;
  after?: string;
  /** It may be an ordinary word, and so is a secret only between `before` and `after`. */
  onlyInPlace?: boolean;
}

export const HOME = "a home folder";

/** The start of a word, also where an escaped line break stands before it. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;
const token = (prefix: string, rest: string): RegExp => new RegExp(`${START}(${prefix})(${rest})`, "g");

// Secretlint lacks some of these, and takes none that is cut short or made by a gateway in the same style.
const TOKENS: [kind: string, pattern: RegExp][] = [
  [
    "an API key",
    token("sk-(?:proj-|ant-|or-)?|[sr]k_(?:live|test)_|AIza|gsk_|xai-", String.raw`[\w-]{16,8000}`),
  ],
  ["an access token", token("gh[pousr]_|hf_|npm_", "[A-Za-z0-9]{20,8000}")],
  ["an access token", token("github_pat_|glpat-|xox[abeprs]-|pypi-", String.raw`[\w-]{20,8000}`)],
  ["an AWS key id", token("AKIA|ASIA", String.raw`[A-Z0-9]{16}\b`)],
  ["a JSON web token", token("eyJ", String.raw`[\w-]{8,8000}\.[\w-]{8,8000}\.[\w-]{0,8000}`)],
  [
    "a credential",
    token(
      "[Bb]earer |Basic (?![A-Za-z][a-z-]*\\b(?!=))|Authorization: [Tt]oken ",
      String.raw`[\w.~+/-]{16,8000}={0,2}`,
    ),
  ],
];

/** Passwords that their place gives away. Each pattern captures what stands before one, and then the password. */
const PLACED: [pattern: RegExp, after?: string][] = [
  [/(:\/\/[^\s/:@"']{0,100}:)([^\s/"'\\<>]{1,200})@/g, "@"],
  [
    /\bcurl\b(?:[^\n|]|\\\n){0,1000}? ((?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?\\*["']?[^\s:"']{0,100}:)([^\s"'\\\x60]{1,200})/g,
  ],
  [/\b(?:mysql\w*|mariadb)\b[^\n|]{0,300}? (-p\\*["']?)([^\s"'\\\x60]{1,200})/g],
  [/\b(?:sshpass|(?:docker|podman) login\b[^\n|]{0,300}?) (-p \\*["']?)([^\s"'\\\x60]{1,200})/g],
];
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:[\w+/=\s:,→|]|\\+[nr/]|-(?!-)){0,20000})/g;
/** As a person writes one, or as a server repeats a key that it refuses. */
const IN_PROSE =
  /\b(?:(?:api key|access token)(?: provided| is)?|(?:password|passphrase|token) is|(?:invalid|incorrect|unknown|wrong) (?:key|token))(?::| =)? \\*["'\x60]?([\w!#$%&*+/=@^~.-]{5,500}[\w#$%&*+=@^~])/gi;
const HOMES = [
  /(?:(?<![\w.-])|(?<=\\[nrt]|\/mnt\/\w|\/var))(\/(?:home|Users)\\*\/)([\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}(?<!\.))/gu,
  /(:\\+[Uu]sers\\+)([\p{L}\p{N}_.-]{1,64}(?: [\p{L}\p{N}_.-]{1,64})?(?=\\)|[\p{L}\p{N}_.-]{1,64}(?<!\.))/gu,
  // Agents name a project's folder after its path, as in `-home-NAME-shop`.
  /(?<=[\\/])((?:[A-Z]?--|-)(?:home|Users)-)([\p{L}\p{N}_]{1,64})/gu,
];
const NOBODYS_HOME = /^(?:user|Shared|Public|Default|linuxbrew)$/;

/** Most texts hold none of these, and need no closer look. */
const HINT = new RegExp(
  `${NAME_HINT.source}|[sr]k[-_]|gh[pousr]_|hf_|npm_|_pat_|glpat-|xox|xai-|pypi-|AIza|A[KS]IA|eyJ|bearer |basic |://|curl|mysql|mariadb|login|home|users`,
  "i",
);

/** A longer text is a sentence about a password. */
const MAX_PHRASE_WORDS = 6;
const mixesLettersAndDigits = (word: string): boolean => /[A-Za-z]\d+[A-Za-z]|[A-Za-z]{3}\d{3}/.test(word);

/** A word, a variable or a path is replaced nowhere: it would be replaced where it is no secret, too. */
export function looksRandom(text: string, leastLength = 8): boolean {
  if (text.length < leastLength || text.length > MAX_SECRET_LENGTH || isReference(text)) return false;
  const words = text.split(/\s/);
  if (words.length > 1) return words.length <= MAX_PHRASE_WORDS && words.some(mixesLettersAndDigits);
  const caseChanges = text.match(/[a-z][A-Z]/g)?.length ?? 0;
  return /[\d!#*@^+&(]/.test(text) || caseChanges > text.length / 6;
}

const anywhere = (text: string): Secret => ({ kind: "a password or key", before: "", text });

/** A value that its name gives away. */
function namedSecret(name: string, value: string): Secret[] {
  // People choose shorter passwords than machines choose keys.
  const isShortPassword = isPasswordName(name) && /[A-Za-z]/.test(value) && /\d/.test(value);
  return looksRandom(value, isShortPassword ? 6 : 8) ? [anywhere(value)] : [];
}

function prefixedTokens(text: string): Secret[] {
  return TOKENS.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map(([, before = "", rest = ""]) => ({ kind, before, text: rest })),
  ).filter(({ text: rest }) => /[\dA-Z]/.test(rest) || /^[a-z]+$/.test(rest));
}

function serviceSecret({ service, token }: ServiceToken): Secret {
  const before = /^https?:\/\/[^/]+\/\w+\/|^[A-Za-z]{2,6}[_.-]/.exec(token)?.[0] ?? "";
  return { kind: `a token for ${service}`, before, text: token.slice(before.length) };
}

function placedPasswords(text: string): Secret[] {
  return PLACED.flatMap(([pattern, after]) =>
    [...text.matchAll(pattern)]
      .filter(([, , value = ""]) => !isReference(value))
      .map(([, before = "", value = ""]) =>
        looksRandom(value)
          ? anywhere(value)
          : { kind: "a password", before, text: value, after, onlyInPlace: true },
      ),
  );
}

function secretsInProse(text: string): Secret[] {
  return [...text.matchAll(IN_PROSE)]
    .map(([, value = ""]) => value)
    .filter((value) => /[A-Za-z]/.test(value) && /\d/.test(value) && looksRandom(value, 6))
    .map(anywhere);
}

function privateKeyLines(text: string): Secret[] {
  return [...text.matchAll(PRIVATE_KEY)]
    .flatMap(([, body = ""]) => body.replace(/\\+[nr]/g, "\n").match(/[A-Za-z\d+/]{12,8000}/g) ?? [])
    .map((line) => ({ kind: "a private key", before: "", text: line }));
}

export function homeFolders(text: string): Secret[] {
  return HOMES.flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, before = "", name = ""]) => ({ kind: HOME, before, text: name, onlyInPlace: true }))
    .filter(({ text: name }) => !NOBODYS_HOME.test(name) && !isHomePlaceholder(name));
}

const wholeOf = ({ before, text }: Secret): string => before + text;

/** Where several searches find one secret, the first counts, which knows best what part of it may stay. */
function withoutRepeats(...searches: Secret[][]): Secret[] {
  const kept: Secret[] = [];
  for (const secrets of searches) {
    const known = new Set(kept.map(wholeOf));
    for (const secret of secrets) if (!known.has(wholeOf(secret))) kept.push(secret);
  }
  return kept;
}

interface Field {
  text: string;
  /** Such as `request.messages[2].content`. */
  path: string;
  /** The key under which it stands. */
  name: string;
}

function secretsIn({ text, name: key }: Field, serviceTokens: readonly ServiceToken[]): Secret[] {
  const assignments = [...findAssignments(text), ...(isSecretName(key) ? [{ name: key, value: text }] : [])];
  const secrets = withoutRepeats(
    prefixedTokens(text),
    serviceTokens.filter(({ token }) => text.includes(token)).map(serviceSecret),
    [...assignments.flatMap(({ name, value }) => namedSecret(name, value)), ...placedPasswords(text)],
    secretsInProse(text),
  );
  return [...secrets, ...privateKeyLines(text), ...homeFolders(text)];
}

/** The ids of calls and the bytes of media look random, and are no secrets. */
const ID_FIELD = /^(?:\w+_)?id$/;
const MEDIA = /^data:[\w/+.-]+;base64,/;
/** JSON in a tool's result can have any depth. What lies deeper is still searched as text. */
const MAX_DEPTH = 500;
/** As in `/home/a`. */
const LEAST_TELLING_KEY = 7;

/** Whether a text is still to be searched. */
export type IsNew = (text: string) => boolean;

/** Every text and key that may hold a secret, also of the JSON in a text, such as the arguments of an earlier call. */
function listFields(root: unknown, isNew: IsNew): Field[] {
  const fields: Field[] = [];
  function visitText(text: string, path: string, name: string, depth: number): void {
    if (!isSecretName(name)) {
      if (!isNew(text) || MEDIA.test(text)) return;
      if (!HINT.test(text) && (ID_FIELD.test(name) || !SERVICE_HINT.test(text))) return;
    }
    fields.push({ text, path, name });
    if (/^\s*[[{]/.test(text)) visit(tryParseJson(text), path, "", depth + 1, true);
  }
  function visit(value: unknown, path: string, name: string, depth: number, inText: boolean): void {
    if (typeof value === "string") visitText(value, path, name, depth);
    if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return;
    if (Array.isArray(value))
      for (const [index, item] of value.entries())
        visit(item, inText ? path : `${path}[${index}]`, "", depth + 1, inText);
    else
      for (const [key, item] of Object.entries(value)) {
        if (key.length >= LEAST_TELLING_KEY) visitText(key, path, "", depth);
        visit(item, inText ? path : `${path}${path && "."}${key}`, key, depth + 1, inText);
      }
  }
  visit(root, "", "", 0, false);
  return fields;
}

export interface Sighting extends Secret {
  path: string;
}

export async function findSecrets(value: unknown, isNew: IsNew = () => true): Promise<Sighting[]> {
  const fields = listFields(value, isNew);
  // One pass over all of them, since each call of secretlint sets up all its rules.
  const candidates = fields.map(({ text }) => text).filter((text) => SERVICE_HINT.test(text));
  const serviceTokens = await findServiceTokens(candidates.join("\n"));
  return fields.flatMap((field) =>
    secretsIn(field, serviceTokens)
      .filter(({ text }) => !isPlaceholder(text))
      .map((secret) => ({ ...secret, path: field.path })),
  );
}
