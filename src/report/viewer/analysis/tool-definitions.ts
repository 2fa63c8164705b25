// Finds each tool's own definition in a prompt. Tools share parameters and descriptions, and messages name them too.
import type { Tool } from "../../../core/request.js";
import { asObject, asString, type JsonObject } from "../../../util/json.js";
import { type PromptSearch, SLACK } from "./prompt-search.js";
import type { Range } from "./rewritten.js";

/** The names and descriptions of the parameters, at any depth. */
function listMemberTexts(schema: JsonObject): string[] {
  return Object.entries(asObject(schema.properties)).flatMap(([key, value]) => {
    const parameter = asObject(value);
    return [key, asString(parameter.description), ...listMemberTexts(asObject(parameter.items ?? parameter))];
  });
}

const joined = (a: Range, b: Range): Range => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
const gapBetween = (a: Range, b: Range): number => Math.max(a[0], b[0]) - Math.min(a[1], b[1]);

/** Where the tool's name and its description stand closest together. A name with that beside it is sure. */
export function findByDescription(prompt: PromptSearch, { name, description = "" }: Tool): Range | undefined {
  const pairs = [...prompt.findAll(description)].flatMap((described) =>
    [...prompt.findAll(name, Math.max(0, described[0] - name.length - SLACK), 2 * SLACK + description.length)]
      .map((named) => ({ range: joined(named, described), gap: gapBetween(named, described) }))
      .filter(({ gap }) => gap >= 0 && gap <= SLACK),
  );
  return pairs.sort((a, b) => a.gap - b.gap)[0]?.range;
}

/** Where it first has its name, and if possible a parameter soon after. */
export function findByName(prompt: PromptSearch, { name, parameters }: Tool): Range | undefined {
  const places = [...prompt.findAll(name)];
  const [member = ""] = listMemberTexts(parameters);
  return places.find(([, end]) => prompt.find(member, end, SLACK)) ?? places[0];
}

/** A template may write a parameter's description before its name, so the texts are searched in no order. */
function withMembers(prompt: PromptSearch, head: Range, { parameters }: Tool, limit: number): Range {
  const texts = listMemberTexts(parameters);
  const reach = Math.min(limit - head[1], texts.join("").length + (texts.length * SLACK) / 2);
  const found: Range[] = [];
  // A name may be a word of a description, so the longer texts come first.
  for (const text of texts.toSorted((a, b) => b.length - a.length)) {
    const isOwn = (range: Range): boolean => found.every((other) => gapBetween(range, other) >= 0);
    const range = [...prompt.findAll(text, head[1], reach)].find(isOwn);
    if (range && range[1] <= limit) found.push(range);
  }
  return found.reduce(joined, head);
}

/** Takes each tool's head, and grows it over its parameters, but not into the next head. */
export function takeDefinitions(
  prompt: PromptSearch,
  tools: Tool[],
  findHead: typeof findByName,
): (Range | undefined)[] {
  const heads = tools.map((tool) => prompt.take(findHead(prompt, tool)));
  const starts = heads.flatMap((head) => head?.[0] ?? []);
  return tools.map((tool, index) => {
    const head = heads[index];
    if (!head) return undefined;
    const limit = Math.min(...starts.filter((start) => start >= head[1]));
    return prompt.take(withMembers(prompt, head, tool, limit));
  });
}
