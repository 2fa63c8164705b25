// A gateway, an app or an agent puts words of its own around a server's error. The server's words are inside.
import { asString, tryParseJson } from "../util/json.js";

export interface UnwrappedError {
  message: string;
  /** The innermost HTTP status that the text states. */
  status?: number;
  /** The member of the request that the error names. */
  param?: string;
}

const MOST_LAYERS = 12;
const STATUS = String.raw`(?<status>[45]\d\d)\b`;
const REASON = "(?: (?:Bad Request|Internal Server Error|Bad Gateway|Service Unavailable))?";

/** Each stands at the very start, since further on the text may be the model's. */
const LEADS = [
  String.raw`litellm\.\w+: `,
  String.raw`(?:[\w.]+\.)?(?:AI_)?(?:API\w*|BadRequest|InternalServer|ContextWindowExceeded|MidStreamFallback|Response)Error: `,
  // LiteLLM names the provider so. Where there is a colon, only these are sure not to be the server's own exceptions.
  String.raw`\w+Exception - |(?:Ollama|OpenAI)\w*Exception: `,
  String.raw`Engine protocol [\w ]{1,40}?(?: ${STATUS})?:\s`,
  String.raw`\[?API Error(?: \([^)]{0,80}\))?: |stream (?:error|disconnected before completion): `,
  String.raw`(?:Error: )?(?:Error code: |HTTP |unexpected status )?${STATUS}${REASON}(?: from \S+?:(?= )|:| -)? (?!validation error)`,
  // Any other words that state a status, before a body. A position in the model's output is no status.
  String.raw`[^{<\n]{0,160}?(?<!pos |line |column |[\w.:])${STATUS}[^{<\n]{0,80}(?=\{\s*["'](?:error|type)["'])`,
  String.raw`(?:Error: |ERROR: |b')(?=\{)`,
].map((source) => new RegExp(`^(?:${source})`));

/** What LiteLLM adds about its routing. It speaks of fallbacks for the context window, whatever the error was. */
const TRAIL =
  /\.?\s*(?:Received Model Group=|No fallback model group found|LiteLLM Retried: |\n\s*LiteLLM: |\nmodel=\S+\. context_window_fallbacks=).*$/s;

/** The value of a member, in JSON that may be cut short or followed by more text, or as Python prints a dict. */
function readMember(body: string, name: string): string | undefined {
  const member = new RegExp(String.raw`["']${name}["']:\s*(["'])((?:(?!\1)[^\\]|\\.)*)`, "s");
  const text = member.exec(body)?.[2];
  if (text === undefined) return undefined;
  const asJson = text.replace(
    /\\.|["\n]/gs,
    (found) => ({ "\\'": "'", '"': '\\"', "\n": "\\n" })[found] ?? found,
  );
  return asString(tryParseJson(`"${asJson}"`)) || text;
}

function openBody(body: string): UnwrappedError | undefined {
  if (!/^\{\s*["'](?:error|type|message|detail|code|object)["']/.test(body)) return undefined;
  const message = readMember(body, "message") ?? readMember(body, "error") ?? readMember(body, "detail");
  if (!message) return undefined;
  const code = Number(/["']code["']:\s*["']?([45]\d\d)\b/.exec(body)?.[1]);
  return { message, status: code || undefined, param: readMember(body, "param") };
}

function dropLead(text: string): UnwrappedError | undefined {
  const lead = LEADS.map((each) => each.exec(text)).find(Boolean);
  if (!lead) return undefined;
  const rest = text.slice(lead[0].length).replace(TRAIL, "");
  const message = lead[0].startsWith("[") ? rest.replace(/\]\s*$/, "") : rest;
  return message.trim() ? { message, status: Number(lead.groups?.status) || undefined } : undefined;
}

/** The server's own error. A text that nothing has wrapped comes back as it is. */
export function unwrapError(text: string): UnwrappedError {
  let error: UnwrappedError = { message: text };
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const outer = error.message.trimStart();
    const inner = openBody(outer) ?? dropLead(outer);
    if (!inner) break;
    error = {
      message: inner.message,
      status: inner.status ?? error.status,
      param: inner.param ?? error.param,
    };
  }
  return error;
}
