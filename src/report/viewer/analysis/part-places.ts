// Finds where each part of a conversation stands in a prompt. Templates reorder and drop parts, so no order is assumed.
import type { Part } from "../../../assert/audit/parts.js";
import { listCallWords } from "../../../assert/audit/past-turns.js";
import type { ToolCall } from "../../../core/reply.js";
import { groupBy } from "../../../util/group-by.js";
import { type PromptSearch, SLACK } from "./prompt-search.js";
import type { Range } from "./rewritten.js";

export interface Place {
  range: Range;
  /** Its text stands in other places too, and nothing tells which is its own. */
  isUnsure?: boolean;
  /** Only its start or its end was found. */
  isPartial?: boolean;
}

const EDGE = 40;

/** Each place of the name that has all the keys and values beside it, before the name comes again. */
function findCall(prompt: PromptSearch, call: ToolCall): Range[] {
  const names = [...prompt.findAll(call.name)];
  const words = listCallWords(call).filter((word) => /[\p{L}\p{N}]/u.test(word));
  const reach = words.join("").length * 2 + words.length * SLACK;
  const namesItself = words.some((word) => word.includes(call.name));
  function findWords(from: number, to: number): Range[] | undefined {
    const found = words.map((word) => prompt.find(word, from, to - from));
    return found.every((range) => range && range[1] <= to) ? (found as Range[]) : undefined;
  }
  function widen(side: "after" | "before"): Range[] {
    return names.flatMap(([start, end], at): Range[] => {
      const [previous, next] = namesItself ? [] : [names[at - 1], names[at + 1]];
      const beside =
        side === "after"
          ? findWords(end, Math.min(next?.[0] ?? Infinity, end + reach))
          : findWords(Math.max(previous?.[1] ?? 0, start - reach), start);
      return beside ? [[Math.min(start, ...beside.flat()), Math.max(end, ...beside.flat())]] : [];
    });
  }
  const usual = widen("after");
  return usual.length > 0 ? usual : widen("before");
}

const findFree = (prompt: PromptSearch, { call, text }: Part): Range[] =>
  call ? findCall(prompt, call) : [...prompt.findAll(text)];

class Placing {
  readonly places = new Map<Part, Place>();

  constructor(
    readonly prompt: PromptSearch,
    readonly parts: Part[],
  ) {}

  /** Calls and long texts come first, since a short text may be a piece of them. */
  get open(): Part[] {
    const weight = ({ call, text }: Part): number => (call ? 2 ** 30 : 0) + text.length;
    return this.parts
      .filter((part) => part.kind !== "medium" && !this.places.has(part))
      .toSorted((a, b) => weight(b) - weight(a));
  }

  put(part: Part, range: Range | undefined, doubts?: Omit<Place, "range">): void {
    if (range) this.places.set(part, { range, ...doubts });
    this.prompt.take(range);
  }

  /** Each part is the first of its text after the one that the template writes before it. */
  follow(layout: number[]): void {
    let cursor = 0;
    for (const part of layout.flatMap((index) => this.parts[index] ?? [])) {
      const free = this.places.has(part) ? [] : findFree(this.prompt, part);
      this.put(
        part,
        free.find(([start]) => start >= cursor),
      );
      cursor = this.places.get(part)?.range[1] ?? cursor;
    }
  }

  /** Parts of one text that stands just as often in the prompt. */
  placeCounted(): void {
    for (const [first, ...others] of groupBy(this.open, ({ text }) => text).values()) {
      if (!first) continue;
      const ranges = findFree(this.prompt, first);
      if (ranges.length === others.length + 1)
        for (const [at, part] of [first, ...others].entries()) this.put(part, ranges[at]);
    }
  }

  /** Goes through the parts in their order, so the neighbour after each was placed by an earlier step. */
  placeBetweenNeighbours(): void {
    const ahead = this.parts.flatMap((part) => this.places.get(part) ?? []);
    let from = 0;
    for (const part of this.parts) {
      if (this.places.has(part)) ahead.shift();
      else if (part.kind !== "medium") {
        const to = ahead[0]?.range[0] ?? Infinity;
        const between = findFree(this.prompt, part).filter(([start]) => from <= start && start < to);
        this.put(part, between[0], { isUnsure: between.length > 1 });
      }
      from = this.places.get(part)?.range[1] ?? from;
    }
  }

  placeAnywhere(): void {
    for (const part of this.open) {
      const { call, text } = part;
      this.put(part, findFree(this.prompt, part)[0], { isUnsure: true });
      if (this.places.has(part) || call || text.length <= 2 * EDGE) continue;
      const edge = this.prompt.find(text.slice(0, EDGE)) ?? this.prompt.find(text.slice(-EDGE));
      this.put(part, edge, { isPartial: true });
    }
  }
}

/** `known` has the parts that were placed before the tools were. `layout` is the template's order, if that is known. */
export function placeParts(
  prompt: PromptSearch,
  parts: Part[],
  known: Map<Part, Range | undefined>,
  layout: number[] = [],
): Map<Part, Place> {
  const placing = new Placing(prompt, parts);
  for (const [part, range] of known) placing.put(part, range);
  placing.follow(layout);
  placing.placeCounted();
  placing.placeBetweenNeighbours();
  placing.placeAnywhere();
  return placing.places;
}
