// Where in a reply's text a call that can be repaired may begin, judged from as much as has arrived.

import { declaredTools, readToolChoice } from "../../core/request.js";
import type { Registry } from "../../formats/registry.js";
import type { JsonObject } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import { asksForSeveralChoices } from "../replies.js";
import { MarkerStart } from "./marker-start.js";

/** How much text after an opener may stand before the tool's name. */
const NAME_WITHIN = 160;
/** Of the line before an opener, only its start and its end matter. */
const LINE_ENDS = 64;

/** Plain data, so that it can be passed to the thread that forwards. */
export interface CallOpeners {
  all: readonly string[];
  /** Those that also occur in plain text. The tool's name follows them at once. */
  weak: readonly string[];
  /** The special tokens that a server may leak into the content. */
  markers: readonly string[];
}

/** `</s>` is also HTML, and a server may have been told to leave think tags in the content. */
function listMarkers({ formats }: Registry): string[] {
  const thinkTags = formats.flatMap(({ thinking }) => (thinking ? [thinking.open, thinking.close] : []));
  const tokens = new Set(formats.flatMap(({ markers, endTokens }) => [...markers, ...endTokens]));
  return [...tokens].filter((token) => /[<[]./.test(token) && token !== "</s>" && !thinkTags.includes(token));
}

/** A list is compiled once, so each reply gets the same one. */
const openersByRegistry = new WeakMap<Registry, CallOpeners>();

export const listCallOpeners = (registry: Registry): CallOpeners =>
  remember(openersByRegistry, registry, () => ({
    all: registry.callOpeners,
    weak: registry.formats.flatMap(({ weakOpeners = [] }) => weakOpeners),
    markers: listMarkers(registry),
  }));

/** The tools to which a reply to this request can have a call repaired. */
export function repairableTools(request: JsonObject): string[] {
  const { mode, only } = readToolChoice(request);
  if (mode === "none" || asksForSeveralChoices(request)) return [];
  return declaredTools(request)
    .map(({ name }) => name)
    .filter((name) => name && (only?.includes(name) ?? true));
}

/** Whether what follows on this line is set off as a quotation. */
export const beginsQuotation = (line: string): boolean => /^(?: *>| {4}|\t)|["'“]$/.test(line);

/** An opener counts once a tool's name has followed it. */
export class CallStart extends MarkerStart {
  #line = "";
  #hasProse = false;

  constructor(
    readonly openers: CallOpeners,
    readonly tools: string[],
  ) {
    super(openers.all);
  }

  protected override counts(opener: string): boolean | undefined {
    const isJsonInProse = opener.startsWith("{") && this.#hasProse;
    if (beginsQuotation(this.#line) || isJsonInProse) return false;
    const after = this.undecided.slice(opener.length, NAME_WITHIN);
    const mayGrow = this.undecided.length < NAME_WITHIN;
    if (!this.openers.weak.includes(opener))
      return this.tools.some((tool) => after.includes(tool)) || (mayGrow ? undefined : false);
    const name = after.replace(/^[\s:"']*/, "");
    if (this.tools.some((tool) => name.startsWith(tool))) return true;
    return mayGrow && this.tools.some((tool) => tool.startsWith(name)) ? undefined : false;
  }

  protected override letGo(length: number): void {
    const text = this.undecided.slice(0, length);
    super.letGo(length);
    this.#hasProse ||= text.trim() !== "";
    const line = text.includes("\n") ? text.slice(text.lastIndexOf("\n") + 1) : this.#line + text;
    this.#line = line.length > 2 * LINE_ENDS ? line.slice(0, LINE_ENDS) + line.slice(-LINE_ENDS) : line;
  }
}
