// The conditions and refusals in the text of a Jinja template.

export interface TemplateLine {
  /** From 1. */
  number: number;
  text: string;
}

export interface Condition {
  start: number;
  text: string;
  /** The name of the value in the last `for key, value` before it. */
  loopValue?: string;
}

/** Comments and expressions are matched too, so that a tag that they quote is passed over. */
const TAG = /\{#.*?#\}|\{\{.*?\}\}|\{%.*?%\}/gs;
const CONDITION = /^(\{%[-+]?\s*(?:el)?if\b\s*)(.*?)\s*[-+]?%\}$/s;
const LOOP_OVER_PAIRS = /^\{%[-+]?\s*for\s+\w+\s*,\s*(\w+)\s+in\b/;
const REFUSAL = /raise_exception\(\s*(["'])((?:\\.|(?!\1)[^\\])+)\1/gs;

export function lineAt(template: string, offset: number): TemplateLine {
  const number = template.slice(0, offset).split("\n").length;
  return { number, text: template.split("\n")[number - 1]?.trim() ?? "" };
}

export function listConditions(template: string): Condition[] {
  const conditions: Condition[] = [];
  let loopValue: string | undefined;
  for (const { 0: tag, index } of template.matchAll(TAG)) {
    loopValue = LOOP_OVER_PAIRS.exec(tag)?.[1] ?? loopValue;
    const [, head, text] = CONDITION.exec(tag) ?? [];
    if (head && text) conditions.push({ start: index + head.length, text, loopValue });
  }
  return conditions;
}

export const withCondition = (template: string, { start, text }: Condition, replacement: string): string =>
  template.slice(0, start) + replacement + template.slice(start + text.length);

/** Each `raise_exception`, with the words that its message begins with. */
export const listRefusals = (template: string): { start: number; words: string }[] =>
  [...template.matchAll(REFUSAL)].map(({ index, 2: words = "" }) => ({ start: index, words }));
