// Finds the values that code, settings and commands give to a name such as `password` or `API_KEY`.

export interface Assignment {
  name: string;
  /** What stands between the name and the value, such as ` := `. */
  operator: string;
  value: string;
}

/** Every length has a bound, since what is found goes into the pattern that replaces it. */
export const MAX_SECRET_LENGTH = 8000;

const PASSWORD = "pass(?:word|wd|phrase)|pwd|(?:^|_)pass|_pw";
const KEY =
  "(?:api|access|private|secret|auth|signing|encryption|master|license|account|app|subscription)_?key";
const QUALIFIER = String.raw`_?\d+|_(?:base|value|b64|base64|hex|prod|production|staging|dev|test|live|old|new)`;
const SECRET_NAME = new RegExp(`(?:${PASSWORD}|${KEY}|secret|token|credentials?)(?:${QUALIFIER})?$`);
const PASSWORD_NAME = new RegExp(`(?:${PASSWORD})$`);
/** A variable such as `STRIPE_KEY`. In lower case, most keys are those of a table or a cache. */
const KEY_VARIABLE = /^[A-Z\d_]+(?<!PUBLIC|PRIMARY|FOREIGN|PARTITION|SORT|CACHE|STORAGE|GPG)_KEY$/;
const SECRET_IN_QUERY = /^(?:key|sig|auth|(?:x-\w+-)?signature)$/i;
/** A tokenizer's special tokens, and a limit on tokens. */
const MODEL_TOKEN = /(?:^|_)(?:bos|eos|eot|pad|unk|sep|stop|end|max)_token$/;

const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();

/** Every name of a secret holds one of these. Looking for them is far quicker than reading each name. */
export const NAME_HINT = /pass|pw|key|secret|token|credential|sig|auth/i;

export function isSecretName(name: string): boolean {
  if (!NAME_HINT.test(name)) return false;
  const words = snakeCase(name);
  return (SECRET_NAME.test(words) && !MODEL_TOKEN.test(words)) || KEY_VARIABLE.test(name);
}

export const isPasswordName = (name: string): boolean => PASSWORD_NAME.test(snakeCase(name));

// The text may itself be escaped, as inside JSON, so quotes may have backslashes and `\t` is a space.
const QUOTE = String.raw`\\{0,7}["'\x60]`;
const GAP = String.raw`(?:[ \t]|\\t){0,80}`;
const GAP_OR_BREAK = String.raw`(?:\s|\\{1,4}[nrt]){0,80}`;
/** What may close a name, as in `environ["NAME"]` and `char name[]`. */
const NAME_END = String.raw`(?:${QUOTE})?(?:\[\d*\]|[\])])?`;
const SETS = String.raw`(?:[:?]?=>?|[=!]==?|(?:\|\||\?\?)=|<-|:)`;
const LITERAL_PREFIX = String.raw`(?:[bruL@]|String::from\(|new String\(|SecretStr\(|\[\]byte\()?`;

interface Syntax {
  /** What must stand before the name. */
  lead?: RegExp;
  name?: RegExp;
  operator: RegExp;
  /** Whether a value without quotes counts. Elsewhere it is code or prose. */
  bare?: boolean;
}

const sticky = (source: string): RegExp => new RegExp(source, "y");

const SYNTAXES: Syntax[] = [
  // key: string = "…", var key string = "…", Dim key As String = "…"
  { operator: sticky(String.raw`(?:\??:| )[\w &'|.?<>[\]]{1,40}=${GAP_OR_BREAK}`) },
  // A long literal is often moved to the next line.
  { operator: sticky(`${GAP}=${GAP_OR_BREAK}`) },
  { operator: sticky(`${NAME_END}${GAP}${SETS}(?![=>:])${GAP}`), bare: true },
  // define("NAME", "…"), getenv("NAME", "…")
  { lead: /\(\s*\\*["']$/, operator: sticky(`${QUOTE},${GAP}`) },
  // env.NAME || "…", #define NAME "…"
  { operator: sticky(String.raw`${NAME_END} (?:\|\||\?\?|or) `) },
  { operator: sticky(`[ \\t]${GAP}`) },
  { name: /(?:^|\.)(?:set|with)/i, operator: sticky(String.raw`\(`) },
  // --name …, a Dockerfile's ENV NAME …, and .netrc
  { lead: /(?:--|\bENV +|\blogin \S+\s+)$/, operator: sticky(" +(?!-)"), bare: true },
  // <add key="Name" value="…"/>, and the name and value of a Kubernetes variable
  {
    operator: sticky(`(?:${QUOTE})?,?${GAP_OR_BREAK}(?:${QUOTE})?value(?:${QUOTE})?[:=]${GAP}`),
    bare: true,
  },
];

/** `<name>…<`, `<parameter="name">…<` and `name</key><string>…<`. */
const ELEMENT = sticky(
  String.raw`((?:(?:${QUOTE})?(?: [^<>\n]{1,40})?>|</\w+>${GAP_OR_BREAK}<\w+>)${GAP_OR_BREAK}(?:<!\[CDATA\[)?)` +
    String.raw`([^\s<>\\]{1,${MAX_SECRET_LENGTH}}?)(?:\]\]>)?${GAP_OR_BREAK}</`,
);
const OPENING_QUOTE = sticky(String.raw`${LITERAL_PREFIX}(\\{0,7}["'\x60])\1{0,2}`);
const BARE = sticky(String.raw`[^\s"'\x60\\]{1,${MAX_SECRET_LENGTH}}`);
const IN_QUERY = sticky(String.raw`=([\w%.~+/=*!@^-]{1,${MAX_SECRET_LENGTH}})`);
/** Where a bare value ends before the next space: the next pair of a list, the next command, or a tag. */
const BARE_END = /[&;,][\w-]+=[^=]|&&|\|\||<[/|｜]/;
/** Such as `read(file)`, `keys[0].text`, or `read(` before its arguments. */
const CALL = /^[&*!]?[\w$.:>?-]+[([](?:.*[)\]](?:!?[.?][\w.]*)?|(?:.*[([=])?)$|^[A-Za-z_.]+[([][\w.]*$/;
/** The start of a call with more arguments, of a cast or of a function. */
const OPEN_EXPRESSION = /^[\w.:<>]+\([^)]*,$|^[([][\w&\]:(]*,?$/;
const MEMBER = /^[A-Za-z_]+\d{0,2}(?:(?:\??\.|->|::)[A-Za-z_]+\d{0,2})+!?$/;
/** What stands between two literals, as in `"token=" + token + "&"`. */
const BETWEEN_LITERALS = /^\s|^[+,.)].*[+,.(]\s*$/;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function quotedValue(text: string, at: number): string | undefined {
  const [opening, quote] = matchAt(OPENING_QUOTE, text, at) ?? [];
  if (opening === undefined || quote === undefined) return undefined;
  const start = at + opening.length;
  const [line = ""] = text.slice(start, start + MAX_SECRET_LENGTH).split("\n", 1);
  const end = line.search(new RegExp(String.raw`(?<!\\)${quote.replaceAll("\\", "\\\\")}`));
  // A token limit may have cut the literal off.
  const value = end < 0 ? (matchAt(BARE, line, 0)?.[0] ?? "") : line.slice(0, end);
  return BETWEEN_LITERALS.test(value) ? undefined : value;
}

const countOf = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;

/** Without the punctuation of the code or the sentence around it. */
function trimmed(word: string): string {
  let value = word;
  let unopened = countOf(/[)\]}]/g, word) - countOf(/[([{]/g, word);
  while (/[.,;]/.test(value.slice(-1)) || (/[)\]}]/.test(value.slice(-1)) && unopened-- > 0))
    value = value.slice(0, -1);
  return value;
}

function bareValue(text: string, at: number, isShellVariable: boolean): string | undefined {
  const word = matchAt(BARE, text, at)?.[0];
  if (word === undefined) return undefined;
  const value = trimmed(word.split(BARE_END, 1)[0] ?? "");
  // In `DB_PASS=a1(b2)` brackets are part of the value, unless it calls a method or an argument follows.
  if (isShellVariable) return /[([]$|\.\w+[([]/.test(value) && CALL.test(value) ? undefined : value;
  return CALL.test(value) || OPEN_EXPRESSION.test(word) || MEMBER.test(value) ? undefined : value;
}

function assignmentsTo(name: string, lead: string, text: string, end: number): Assignment[] {
  const [, tags, element] = matchAt(ELEMENT, text, end) ?? [];
  if (tags && element) return [{ name, operator: tags, value: element }];
  for (const syntax of SYNTAXES) {
    if (syntax.lead?.test(lead) === false || syntax.name?.test(name) === false) continue;
    const operator = matchAt(syntax.operator, text, end)?.[0];
    if (operator === undefined) continue;
    const at = end + operator.length;
    const isShellVariable = operator === "=" && name === name.toUpperCase();
    const value = quotedValue(text, at) ?? (syntax.bare ? bareValue(text, at, isShellVariable) : undefined);
    if (value) return [{ name, operator, value }];
  }
  return [];
}

const NAME = /(?:(?<=\\[nrt])|(?<![A-Za-z\d])(?!(?<=\\)[nrt]))[A-Za-z][\w.-]{0,99}/g;
const LEAD_LENGTH = 80;

export function findAssignments(text: string): Assignment[] {
  if (!NAME_HINT.test(text)) return [];
  return [...text.matchAll(NAME)].flatMap(({ 0: name, index }) => {
    if (!NAME_HINT.test(name)) return [];
    const end = index + name.length;
    const lead = text.slice(Math.max(0, index - LEAD_LENGTH), index);
    const inQuery = /(?:\?|\S&|&amp;)$/.test(lead) ? matchAt(IN_QUERY, text, end)?.[1] : undefined;
    if (inQuery && (isSecretName(name) || SECRET_IN_QUERY.test(name)))
      return [{ name, operator: "=", value: trimmed(inQuery) }];
    // Test runners print `PASS: name`.
    const isTestResult = name === "PASS" && text[end] !== "=";
    return isSecretName(name) && !isTestResult ? assignmentsTo(name, lead, text, end) : [];
  });
}

const VARIABLE = /^\$(?:[A-Z_][A-Z\d_]*\b|[a-z_]+\d?$|env:|\d$)|\$[{(]|\{\{|\{[\w.]+\}|^%\w+%$/;
const PATH = /^(?:~|\.\.?)\/|^\/[a-z_.-]+(?:\/|$)|^[A-Z]:\\|:\/\/|\.(?:json|txt|pem|key|env|ya?ml|toml)$/;
const PLACEHOLDER = /^<.*>$|^\[.*\]$|^[*.…]+$/;

/** It says where the secret is, or stands in its place. */
export const isReference = (value: string): boolean =>
  [VARIABLE, PATH, PLACEHOLDER].some((pattern) => pattern.test(value));
