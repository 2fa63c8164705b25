// Finds the tools and messages of a request in its rendered prompt. It shows, and leaves judging to the rules.

import { type PastMessage, readHistory } from "../../../core/history.js";
import { declaredTools, type Tool } from "../../../core/request.js";
import { asObject, asString, type JsonObject, tryParseJson } from "../../../util/json.js";
import { alphanumeric } from "../../../util/text.js";
import { listLeaves, textOf } from "./leaves.js";
import { indexOfWord, type Range, type Rewritten, rewrite, verbatim } from "./rewritten.js";

export interface PromptLocation {
  /** Such as `tools[0]` or `messages[2]`. */
  path: string;
  kind: "tool" | "message";
  /** A role, or `tool`, `call` or `reasoning`. */
  label: string;
  text: string;
  range?: Range;
  /** Only its start or its end was found, or a tool's name without its description. */
  partly?: boolean;
}

/** Room for what a template puts between two parts of one definition or call. */
const SLACK = 300;
const EDGE = 40;

/** Letters and digits alone, which stay the same however a template quotes and escapes. */
const normalize = (text: string): Rewritten =>
  rewrite(
    verbatim(text),
    /\\+(?:u\p{AHex}{4}|[bfnrt])?|[^\p{L}\p{N}\\]+/gu,
    (found) => alphanumeric(found) && String.fromCharCode(Number.parseInt(found.slice(-4), 16)),
  );

class Prompt {
  readonly taken: Range[] = [];
  #normalized: Rewritten | undefined;

  constructor(readonly text: string) {}

  /** The first place from `from` on that is not taken. */
  find(wanted: string, from: number, reach = Infinity): Range | undefined {
    const text = wanted.trim();
    const near = this.text.slice(from, from + reach + text.length);
    for (let at = indexOfWord(near, text); at >= 0; at = indexOfWord(near, text, at + 1))
      if (this.#free(from + at)) return [from + at, from + at + text.length];
    const needle = normalize(text).text;
    // A short word is in too many others.
    if (needle.length < 8 && needle === text) return undefined;
    this.#normalized ??= normalize(this.text);
    const normalizedPrompt = this.#normalized;
    const start = normalizedPrompt.fromSource(from);
    const hay = normalizedPrompt.text.slice(start, start + reach + needle.length);
    for (let at = needle ? hay.indexOf(needle) : -1; at >= 0; at = hay.indexOf(needle, at + 1)) {
      const range: Range = [
        normalizedPrompt.toSource(start + at),
        normalizedPrompt.toSource(start + at + needle.length - 1) + 1,
      ];
      if (this.#free(range[0])) return range;
    }
    return undefined;
  }

  /** The range, grown over those of the texts that follow it closely. */
  grow([start, end]: Range, texts: string[]): Range {
    let last = end;
    for (const text of texts) last = this.find(text, last, SLACK)?.[1] ?? last;
    return [start, last];
  }

  take(range: Range | undefined): Range | undefined {
    if (range) this.taken.push(range);
    return range;
  }

  /** Widens a range to the ends of its lines, where those are near and belong to nothing else. */
  fillLines(range: Range): void {
    const [start, end] = [this.text.lastIndexOf("\n", range[0]) + 1, this.text.indexOf("\n", range[1])];
    const isGap = (from: number, to: number): boolean =>
      from < to && to - from < SLACK && !this.taken.some((other) => other[0] < to && from < other[1]);
    if (isGap(start, range[0])) range[0] = start;
    if (isGap(range[1], end)) range[1] = end;
  }

  #free(offset: number): boolean {
    return !this.taken.some(([start, end]) => start <= offset && offset < end);
  }
}

const memberTexts = ({ parameters }: Tool): string[] =>
  Object.entries(asObject(parameters.properties)).flatMap(([key, schema]) => [
    key,
    asString(asObject(schema).description),
  ]);

/** A name with its own description beside it can only be the definition. */
function definitionOf(prompt: Prompt, tool: Tool): Range | undefined {
  const { name, description = "" } = tool;
  const described = prompt.find(description, prompt.taken.at(-1)?.[1] ?? 0) ?? prompt.find(description, 0);
  const named =
    described &&
    prompt.find(name, Math.max(0, described[0] - name.length - SLACK / 3), 2 * SLACK + description.length);
  return (
    named &&
    prompt.grow([Math.min(named[0], described[0]), Math.max(named[1], described[1])], memberTexts(tool))
  );
}

function locateMessages(prompt: Prompt | undefined, history: PastMessage[]): PromptLocation[] {
  const promptLocations: PromptLocation[] = [];
  let [cursor, turnStart] = [0, 0];
  const land = (
    path: string,
    label: string,
    text: string,
    find: (from: number) => Range | undefined,
  ): void => {
    // Some templates sort a turn's results, or move the system message.
    const whole = find(cursor) ?? find(turnStart) ?? (label === "system" ? find(0) : undefined);
    const long = !whole && text.length > 2 * EDGE;
    const part = long
      ? (prompt?.find(text.slice(0, EDGE), cursor) ?? prompt?.find(text.slice(-EDGE), cursor))
      : undefined;
    const range = whole ?? part;
    if (range && label !== "system") cursor = Math.max(cursor, range[1]);
    if (label !== "result") turnStart = cursor;
    promptLocations.push({ path, kind: "message", label, text, range, partly: part && true });
  };
  for (const { path, role, text, reasoning, calls } of history) {
    if (reasoning.trim()) land(path, "reasoning", reasoning, (from) => prompt?.find(reasoning, from));
    if (text.trim()) land(path, role === "tool" ? "result" : role, text, (from) => prompt?.find(text, from));
    for (const call of calls) {
      const values = listLeaves(tryParseJson(call.arguments) ?? "").flatMap(({ keys, value }) => [
        ...keys,
        textOf(value),
      ]);
      land(path, "call", `${call.name} ${call.arguments}`, (from) => {
        const named = prompt?.find(call.name, from);
        return named && prompt?.grow(named, values);
      });
    }
  }
  return promptLocations;
}

export function findPromptLocations(request: JsonObject, promptText: string | undefined): PromptLocation[] {
  const prompt = promptText === undefined ? undefined : new Prompt(promptText);
  const tools = declaredTools(request);
  const definitions = tools.map((tool) => prompt?.take(definitionOf(prompt, tool)));
  const messages = locateMessages(prompt, readHistory(request));
  for (const { range } of messages) prompt?.take(range);
  // The history names the tools too, so a bare name counts only outside it.
  const toolLocations = tools.map((tool, index): PromptLocation => {
    const named = definitions[index] ? undefined : prompt?.find(tool.name, 0);
    const range = definitions[index] ?? prompt?.take(named && prompt.grow(named, memberTexts(tool)));
    const partly = Boolean(named && tool.description?.trim());
    return { path: `tools[${index}]`, kind: "tool", label: "tool", text: tool.name, range, partly };
  });
  for (const { range } of toolLocations) if (range) prompt?.fillLines(range);
  return [...toolLocations, ...messages];
}
