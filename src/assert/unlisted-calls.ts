// A call in markup that no format reads. It shows by a tool's name and a parameter, with no prose between them.
import type { Tool } from "../core/request.js";
import { toolNamed } from "../formats/format.js";
import { asObject } from "../util/json.js";
import { anyOf } from "../util/text.js";
import { outsideCode, wholeName } from "./markers.js";

/** How far a parameter may stand from the tool's name, and the name from the start of the call. */
const REACH = 200;
const MAX_TRIES = 64;

const TAG = /<[^<>]*>|<[^<>]*$/g;
const PAGE_TAG =
  /<(?:a|b|i|p|em|strong|code|kbd|span|div|form|input|button|label|li|td|th|h\d|summary)[\s>]/i;
const CALL_WORD =
  /^(?:tools?|functions?|call(?:s|ing)?|invoke|use|request|action|name|type|id|to|recipient|arg(?:ument)?s?|param(?:eter)?s?|input|key|json|commentary|print|default|api)$/i;

export interface UnlistedCall {
  offset: number;
  name: string;
  /** It has tags or special tokens. Plain JSON or code may also be an example. */
  isTagged: boolean;
}

const isSyntax = (text: string): boolean =>
  !PAGE_TAG.test(text) &&
  (text.replace(TAG, "").match(/\p{L}+/gu) ?? []).every((word) => CALL_WORD.test(word));

/** The syntax before the name: from the line's first tag, or else from the start of its last sentence. */
function findLead(text: string, offset: number): string | undefined {
  const before = text.slice(Math.max(0, offset - REACH), offset);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const lead = /<.*/.exec(line)?.[0] ?? line.split(/[.!?。]/).at(-1) ?? "";
  const isListItem = /^\s*(?:[-*#>|]|\d+[.)])/.test(line);
  return isSyntax(lead) && !isListItem ? lead : undefined;
}

/** The syntax between the name and a parameter that is given a value. */
function findLink(lead: string, rest: string, { parameters }: Tool): string | undefined {
  const names = Object.keys(asObject(parameters.properties));
  // With no parameter to go by, the tag itself must say that it is a call.
  if (names.length === 0)
    return /<[^<>]*(?:tool|function|invoke|call)/i.test(lead) && /^["'\s]*[/<>]/.test(rest) ? "" : undefined;
  const withValue = String.raw`(?<![\w-])(?:${anyOf(names)})(?=["']?\s*[<>]|["']\s*(?::|\w+=)|\s*[:=]\s*(?:["'<[{\d]|true|false))`;
  const at = rest.search(new RegExp(withValue));
  const link = rest.slice(0, at);
  return at >= 0 && /[<{(=]/.test(lead + link) && isSyntax(lead + link) ? link : undefined;
}

/** Only a text that ends in markup counts: after an example, the prose goes on. */
export function findUnlistedCall(text: string, tools: readonly Tool[]): UnlistedCall | undefined {
  if (!/[>}\])]$/.test(text.trimEnd())) return undefined;
  const names = tools.map(({ name }) => name).filter(Boolean);
  let tries = 0;
  for (const { text: name, offset } of outsideCode(text, wholeName(names))) {
    const tool = toolNamed({ tools }, name);
    const lead = findLead(text, offset);
    if (!tool || lead === undefined) continue;
    const end = offset + name.length;
    const link = findLink(lead, text.slice(end, end + REACH), tool);
    if (link !== undefined)
      return {
        offset: offset - lead.length,
        name,
        isTagged: /</.test(lead + link) || text.trimEnd().endsWith(">"),
      };
    if (++tries >= MAX_TRIES) break;
  }
  return undefined;
}
