// Finds a server's error behind what agents, SDKs and logs put around it.
import type { Engine } from "../../engines/engine.js";
import { ENGINES } from "../../engines/registry.js";
import { unwrapError } from "../../engines/wrapped-errors.js";
import { asObject, asString, isObject, type Json } from "../../util/json.js";
import type { ToldError } from "../rebuilding.js";
import { findObjects } from "./literals.js";

const MAX_LINE_LENGTH = 4000;
const MAX_LEAD_LENGTH = 200;

const STATUS =
  /(?:^|\b(?:HTTP(?:\/[\d.]+)?|status(?:[ _]?code)?|(?:error )?code|returned|\w*error)\W{1,4})([45]\d\d)\b(?![./:-]\d)|\(([45]\d\d)\)/i;

const REASON_PHRASE =
  "Bad Request|Unauthorized|Forbidden|Not Found|Unprocessable (?:Entity|Content)|Too Many Requests|Internal Server Error|Not Implemented|Bad Gateway|Service Unavailable";

/** Each is taken off the start of a line, for as long as one is there. */
const LEADS = new RegExp(
  `^(?:${[
    /[\s:|>*✕✗✖×■⚠❌-]+|\ufe0f/,
    /\d{4}[-/]\d\d[-/]\d\d(?:[T ](?:- )?[\d:.,]+(?:Z|[+-]\d\d:?\d\d)?)?|(?:\d\d-\d\d )?\d\d:\d\d:\d\d[.,\d]*|\d+(?:\.\d+){3} [IWED] /,
    /\[?(?:API Error|API Request Failed)\b|\[(?!json\.exception)[^\]\n]{0,60}\]|\(\w+ pid=\d+\)|[\w.-]+ +\| /,
    /(?:ERROR|WARN(?:ING)?|INFO|FATAL|DEBUG|CRITICAL)\b|(?:srv|slot) +[\w()]+:(?: +(?:task )?id[ =]+\d+(?:, | \| task -?\d+ \|))?/,
    /time=\S+ level=\w+ source=\S+ msg=(?:"[^"]*".*? err(?:or)?=)?"/,
    /(?![\w.]*TemplateError)[\w.]*(?:Error|Exception)(?: code)?:|(?:[Ss]tream )?error:|got exception:|stream disconnected before completion:/,
    /[^:"{<]{1,50}: (?=Error\b)|"(?=Error\b)/,
    new RegExp(`(?:HTTP |unexpected status )?[45]\\d\\d\\b(?: (?:${REASON_PHRASE}))?(?: from \\S+)?`),
  ]
    .map(({ source }) => source)
    .join("|")})+`,
  "u",
);

/** What agents add after the server's words. */
const TRAILERS =
  / This is a server-side issue.*|, url: http\S+.*|; retrying \d.*| · Retrying .*| \(status code: -?\d+\)$/s;

/** The agent or its SDK says outright that this came from the server. */
const FROM_SERVER =
  /\bAPI ?(?:Call|Status)?Error\b|\bResponseError\b|\bError code: |\bunexpected status\b|\blitellm\.\w+Error/;
const NO_ANSWER =
  /\bconnection (?:error|refused|reset)|ECONN|unable to connect|cannot connect|fetch failed|timed out|error sending request|\baborted\b|\bterminated$|status code \(no body\)/i;
/** Other programs have templates and grammars too. */
const OF_A_SERVER = /jinja|chat.template|\b(?:srv|slot) /i;
/** A heading or a sentence of a manual may have a server's words in it, without this tone. */
const COMPLAINT =
  /error|exception|fail|\b(?:not?|un\w+|in(?:valid|complete)|empty|mismatched|expected|requires|must|maximum|exceed\w*|truncating|too long|\w+er than)\b/i;
const TROUBLE = /error|exception|fail|fatal/i;

export function readStatus(text: string): number | undefined {
  const [, plain, inBrackets] = STATUS.exec(text) ?? [];
  return (plain ?? inBrackets) ? Number(plain ?? inBrackets) : undefined;
}

const asStatus = (value: unknown): number | undefined =>
  typeof value === "number" && value >= 400 && value < 600 ? value : undefined;

/** The error in a body of any of the APIs, or in what an SDK prints of one. */
export function readErrorBody(value: Json): ToldError | undefined {
  const outer = asObject(value);
  const members = isObject(outer.error) ? outer.error : outer;
  const status = [members.code, outer.status, outer.statusCode, outer.status_code]
    .map(asStatus)
    .find(Boolean);
  const isError = outer.error || status || /error/i.test(asString(outer.object) + asString(outer.type));
  const message = asString(members.message) || asString(outer.error);
  if (isError && message) return { message, status, members: { type: members.type, param: members.param } };
  return isObject(members.error) ? readErrorBody(members) : undefined;
}

function withoutWrapping(line: string): string {
  const words = line.replace(LEADS, "").replace(TRAILERS, "").trim();
  const lead = line.slice(0, line.indexOf(words));
  if (lead.endsWith('"')) return words.replace(/(?<!\\)"/, "").replaceAll('\\"', '"');
  return lead.includes("[API") ? words.replace(/\]$/, "") : words;
}

/** A gateway's words around an error say which advice fits, so they are kept. `text` is the error with all that led up to it. */
export function withGatewayWords(error: ToldError, text: string): ToldError {
  const { message: inner } = unwrapError(error.message);
  const isWrapped = (words: string): boolean =>
    ENGINES.some(({ wrappedError }) => wrappedError?.(words)) && unwrapError(words).message === inner;
  const starts = [...text.slice(0, MAX_LEAD_LENGTH).matchAll(/(?<![\w.])\w/g)];
  return { ...error, message: starts.map(({ index }) => text.slice(index)).find(isWrapped) ?? error.message };
}

const classify = ({ traits }: Engine, message: string) => traits.classifyError({ kind: "stream", message });

/** These words mean trouble wherever they stand. A mere "template" or "grammar" is in every healthy log too. */
const speaksForItself = (words: string): boolean =>
  ENGINES.some((engine) => {
    const { kind, topic } = classify(engine, words);
    return (
      engine.wroteError(unwrapError(words).message) ||
      (kind === "template-fault" && engine.wrappedError?.(words)) ||
      kind === "context-size" ||
      kind === "template-refusal" ||
      topic === "no-user-message" ||
      topic === "late-instructions" ||
      topic === "repeated-role"
    );
  });

const isUnderstood = (words: string): boolean =>
  ENGINES.some((engine) => !["other", "unsupported"].includes(classify(engine, words).kind));

/** A program may have put words of its own, and a colon, before the server's. */
const listEndings = (words: string): string[] => [
  words,
  ...[...(/^[^"'`{<]{0,120}/.exec(words)?.[0] ?? "").matchAll(/: /g)].map(({ index }) =>
    words.slice(index + 2),
  ),
];

/** A line of any text, which is taken for a server's error only on good grounds. */
export function readErrorLine(given: string): ToldError | undefined {
  const line = given.slice(0, MAX_LINE_LENGTH).trim();
  const message = withoutWrapping(line);
  if (!/\p{L}{2}/u.test(message) || /^(?:raise |File "|at |\{%|[#`])/.test(message)) return undefined;
  const lead = line.slice(0, Math.max(0, line.indexOf(message.slice(0, 8))));
  const status = readStatus(lead) ?? readStatus(/\(status code: \d+\)$/.exec(line)?.[0] ?? "");
  const own = listEndings(message).find((words) => COMPLAINT.test(words) && speaksForItself(words));
  if (own) return withGatewayWords({ message: own, status }, line);
  if (NO_ANSWER.test(message)) return undefined;
  const isServers =
    FROM_SERVER.test(lead) ||
    (TROUBLE.test(lead) && (status || (OF_A_SERVER.test(line) && isUnderstood(message)))) ||
    (status && /HTTP/.test(lead));
  return isServers ? withGatewayWords({ message, status }, line) : undefined;
}

/** What an agent logged in place of a reply. Undefined if it does not seem to be a server's answer. */
export function readAgentError(text: string, known?: number): ToldError | undefined {
  const [first] = findObjects(text);
  const inBody = first && readErrorBody(first.value);
  const status = known ?? readStatus(text.slice(0, first?.start ?? 60)) ?? inBody?.status;
  if (inBody) return withGatewayWords({ ...inBody, status }, text);
  const message = withoutWrapping(text.trim()) || text;
  const isServers =
    status !== undefined ||
    speaksForItself(message) ||
    isUnderstood(message) ||
    (FROM_SERVER.test(text) && !NO_ANSWER.test(text));
  return isServers ? withGatewayWords({ message, status }, text) : undefined;
}
