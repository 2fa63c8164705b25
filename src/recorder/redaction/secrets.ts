// Finds what is likely a secret or a person's home folder. It goes by shape, so it can miss one.
import { type Json, tryParseJson } from "../../model/json.js";

export interface Secret {
  /** Such as "an API key". */
  kind: string;
  /** What says which kind it is, and stays. */
  before: string;
  text: string;
  after?: string;
}

export const HOME = "a home folder";

/** The start of a word, also where an escaped line break stands before it. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;
const token = (prefix: string, rest: string): RegExp => new RegExp(`${START}(${prefix})(${rest})`, "g");

// Every length has a bound, since what is found goes into the pattern that replaces it.
const TOKENS: [kind: string, pattern: RegExp][] = [
  [
    "an API key",
    token("sk-(?:proj-|ant-|or-)?|[sr]k_(?:live|test)_|AIza|gsk_|xai-", String.raw`[\w-]{16,8000}`),
  ],
  ["an access token", token("gh[pousr]_|hf_|npm_", "[A-Za-z0-9]{20,8000}")],
  ["an access token", token("github_pat_|glpat-|xox[abeprs]-|pypi-", String.raw`[\w-]{20,8000}`)],
  ["an AWS key id", token("AKIA|ASIA", String.raw`[A-Z0-9]{16}\b`)],
  ["a JSON web token", token("eyJ", String.raw`[\w-]{8,8000}\.[\w-]{8,8000}\.[\w-]{0,8000}`)],
  ["a credential", token("[Bb]earer |Basic ", String.raw`[\w.~+/-]{16,8000}={0,2}`)],
];

const SECRET_NAME =
  "(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private|secret)[_-]?key|credentials?)";
const NAMED = new RegExp(`${SECRET_NAME}$`, "i");
/** `API_KEY=...`, `"password": "..."` or `--token ...`. */
const ASSIGNED = new RegExp(
  String.raw`(?:${SECRET_NAME}\\*["']? ?[:=] ?|--[\w-]{0,20}${SECRET_NAME} )\\*["']?([^\s"'\\<>(){}[\],;&\x60]{8,8000})`,
  "gi",
);
const IN_URL = /(:\/\/[^\s/:@"']{0,100}:)([^\s/@"'\\${}<>]{1,200})@/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:[\w+/=\s:,→|]|\\+[nr/]|-(?!-))*)/g;
const HOMES = [
  /(?:(?<![\w.-])|(?<=\\[nrt]|\/mnt\/\w|\/var))(\/(?:home|Users)\\*\/)([\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}(?<!\.))/gu,
  /(:\\+[Uu]sers\\+)([\p{L}\p{N}_.-]{1,64}(?: [\p{L}\p{N}_.-]{1,64})?(?=\\)|[\p{L}\p{N}_.-]{1,64}(?<!\.))/gu,
];
const NOBODYS_HOME = /^(?:user\d*|Shared|Public|Default|linuxbrew)$/;

/** What `--redact` writes, and what people write in examples. */
const isStandIn = (text: string): boolean => /^(?:x{4,}|X{4,}|1?0{4,})\d*$/.test(text);

/** A word, a variable or a path is replaced nowhere: it would be replaced where it is no secret, too. */
const looksRandom = (text: string): boolean =>
  text.length >= 8 &&
  text.length <= 8000 &&
  !/\s|^[$%./~]|:\/\//.test(text) &&
  (/[\d!#*@^+]/.test(text) || (text.match(/[a-z][A-Z]/g)?.length ?? 0) > text.length / 6);

function secretsInText(text: string): Secret[] {
  const tokens = TOKENS.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map(([, before = "", rest = ""]) => ({ kind, before, text: rest })),
  ).filter(({ text: rest }) => /[\dA-Z]/.test(rest) || /^[a-z]+$/.test(rest));
  const assigned = [...text.matchAll(ASSIGNED)].flatMap(([, value = ""]) => namedSecret(value));
  const inUrls = [...text.matchAll(IN_URL)].flatMap(([, before = "", value = ""]) =>
    looksRandom(value) ? namedSecret(value) : [{ kind: "a password", before, text: value, after: "@" }],
  );
  const keyLines = [...text.matchAll(PRIVATE_KEY)].flatMap(([, body = ""]) =>
    (body.replace(/\\+[nr]/g, "\n").match(/[A-Za-z\d+/]{12,8000}/g) ?? []).map((line) => ({
      kind: "a private key",
      before: "",
      text: line,
    })),
  );
  const homes = HOMES.flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, before = "", name = ""]) => ({ kind: HOME, before, text: name }))
    .filter(({ text: name }) => !NOBODYS_HOME.test(name));
  return [...tokens, ...assigned, ...inUrls, ...keyLines, ...homes];
}

/** A value that its name gives away, unless its own shape does. */
function namedSecret(value: string): Secret[] {
  const hasShape = TOKENS.some(([, pattern]) => value.search(pattern) >= 0);
  return !hasShape && looksRandom(value) ? [{ kind: "a password or key", before: "", text: value }] : [];
}

export interface Sighting extends Secret {
  /** Such as `request.messages[2].content`. */
  path: string;
}

/** Searches every text, and the JSON in a text, such as the arguments of an earlier call. */
export function findSecrets(value: unknown, path = "", name = ""): Sighting[] {
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, item]) => [
      ...findSecrets(key, path),
      ...findSecrets(item, Array.isArray(value) ? `${path}[${key}]` : `${path}${path && "."}${key}`, key),
    ]);
  if (typeof value !== "string") return [];
  const inner: Json | undefined = /^\s*[[{]/.test(value) ? tryParseJson(value) : undefined;
  return [...secretsInText(value), ...(NAMED.test(name) ? namedSecret(value) : []), ...findSecrets(inner)]
    .filter(({ text }) => !isStandIn(text))
    .map((secret) => ({ ...secret, path }));
}
