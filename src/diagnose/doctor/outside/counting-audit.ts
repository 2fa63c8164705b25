// Audits a prompt that cannot be seen. A part never reaches the model if more words in it leave the count of tokens as it is.
import type { LostPart } from "../../../core/observation.js";
import type { JsonObject } from "../../../util/json.js";
import { type PromptPart, withChangedDefinition, withWordsAt } from "./prompt-parts.js";

const WORDS = " walnut ferry crimson oboe glacier tundra saffron lantern".repeat(3);
/** No tokenizer has fewer for the words, and a prompt that changes by itself, as with the time, changes by less. */
const FEWEST_TOKENS = 12;

/** The server's count for a request. Undefined if it gave none. */
export type Count = (request: JsonObject) => Promise<number | undefined>;

class Uncounted extends Error {}

class CountingAudit {
  constructor(
    readonly request: JsonObject,
    readonly tokens: number,
    readonly count: Count,
  ) {}

  async measureChange(changed: JsonObject): Promise<number> {
    const tokens = await this.count(changed);
    if (tokens === undefined) throw new Uncounted();
    return tokens - this.tokens;
  }

  async measureGrowth(parts: readonly PromptPart[]): Promise<number> {
    const paths = parts.map(({ textAt }) => textAt);
    const growth = await this.measureChange(withWordsAt(this.request, paths, WORDS));
    // Such a server counts only what is not in its cache.
    if (growth <= -FEWEST_TOKENS) throw new Uncounted();
    return growth;
  }

  /** Tries many parts in one request, and halves them only where the sum is off. A loss is always measured, never inferred. */
  async findUncounted(
    parts: readonly PromptPart[],
    perPart: number,
    inferred?: number,
  ): Promise<PromptPart[]> {
    const isWhole = (growth: number): boolean => Math.abs(growth - parts.length * perPart) < perPart / 2;
    if (parts.length === 0 || (inferred !== undefined && isWhole(inferred))) return [];
    const mayBeLost = inferred === undefined || inferred < perPart / 2 || parts.length === 1;
    const growth = mayBeLost ? await this.measureGrowth(parts) : inferred;
    if (growth < FEWEST_TOKENS) return [...parts];
    if (parts.length === 1 || isWhole(growth)) return [];
    const half = Math.ceil(parts.length / 2);
    const ofFirst = await this.measureGrowth(parts.slice(0, half));
    return [
      ...(ofFirst < FEWEST_TOKENS
        ? parts.slice(0, half)
        : await this.findUncounted(parts.slice(0, half), perPart, ofFirst)),
      ...(await this.findUncounted(parts.slice(half), perPart, growth - ofFirst)),
    ];
  }

  /** A description may be lost alone, or with what it describes. */
  async nameLosses(uncounted: readonly PromptPart[], all: readonly PromptPart[]): Promise<LostPart[]> {
    const lost: LostPart[] = [];
    for (const part of uncounted) {
      const { textAt, kind, ...place } = part;
      if (kind === "user" || lost.some(({ kind, path }) => kind === "tool" && path === part.path)) continue;
      const isDefinition = kind === "tool" || kind === "parameter";
      const isThere =
        isDefinition && (await this.measureChange(withChangedDefinition(this.request, part))) !== 0;
      lost.push({ ...place, kind: isThere ? "description" : kind });
    }
    const isTool = ({ kind }: { kind: string }): boolean => kind === "tool";
    const tools = lost.filter(isTool);
    if (tools.length === 0 || tools.length < all.filter(isTool).length) return lost;
    const name = tools.map((tool) => tool.name).join(", ");
    return [{ kind: "tools", path: "tools", name }, ...lost.filter(({ path }) => !path.startsWith("tools"))];
  }
}

/** `tokens` is the count for the request as it is. Undefined where the server's counts tell nothing. */
export async function auditByCounting(
  request: JsonObject,
  parts: readonly PromptPart[],
  tokens: number,
  count: Count,
): Promise<LostPart[] | undefined> {
  const audit = new CountingAudit(request, tokens, count);
  // The user's message must count. A gateway may invent its numbers.
  const control = parts.filter(({ kind }) => kind === "user");
  // A tool comes before its parameters, which are lost with it.
  const others = parts
    .filter(({ kind }) => kind !== "user")
    .toSorted((a, b) => Number(b.kind === "tool") - Number(a.kind === "tool"));
  try {
    const perPart = control.length === 0 ? 0 : await audit.measureGrowth(control);
    if (perPart < FEWEST_TOKENS) return undefined;
    return await audit.nameLosses(await audit.findUncounted(others, perPart), parts);
  } catch (error) {
    if (error instanceof Uncounted) return undefined;
    throw error;
  }
}
