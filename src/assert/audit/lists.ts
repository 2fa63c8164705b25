// The rest of the audit ignores punctuation, and so cannot see a list whose items have run together.

import { changeTemplate } from "../../core/fault.js";
import type { PastMessage } from "../../core/history.js";
import { asObject, type Json, tryParseJson } from "../../util/json.js";
import { escapeRegExp } from "../../util/text.js";
import { GAPS, type Gap, gapIn } from "./gap.js";

const JINJA_OR_TEMPLATE = changeTemplate(
  "lists-as-json",
  "The template prints a list as text, and this build's Jinja engine joins its items. Use tojson there, or compare builds.",
);

/** Other characters may be escaped in the prompt. */
const isPlain = (item: Json): boolean =>
  typeof item === "number" || (typeof item === "string" && /^\w(?:[\w ./-]{0,200}\w)?$/.test(item));

/** Matches the key, the punctuation after it, and the list's first items with nothing between them. */
function runTogether(key: string, value: Json | undefined): RegExp | undefined {
  const items = Array.isArray(value) ? value.slice(0, 3) : [];
  if (items.length < 2 || !items.every(isPlain)) return undefined;
  const between = String.raw`(?:</?\w+>|\W){1,12}`;
  return new RegExp(`${escapeRegExp(key)}${between}${escapeRegExp(items.join(""))}`);
}

export function listsRunTogether(history: PastMessage[], prompt: string): Gap[] {
  const isInRequest = (pattern: RegExp): boolean =>
    history.some(
      ({ text, reasoning, calls }) =>
        pattern.test(text) || pattern.test(reasoning) || calls.some((call) => pattern.test(call.arguments)),
    );
  return history.flatMap(({ path, calls }) =>
    calls.flatMap(({ id, name, arguments: text }, callIndex) =>
      Object.entries(asObject(tryParseJson(text))).flatMap(([key, value]): Gap[] => {
        const pattern = runTogether(key, value);
        if (!pattern?.test(prompt) || isInRequest(pattern)) return [];
        const fault = GAPS.listRunTogether({ key, id: id ?? "", tool: name });
        return [{ ...gapIn(path, fault, text), failsAnyCase: true, doubt: JINJA_OR_TEMPLATE, callIndex }];
      }),
    ),
  );
}
