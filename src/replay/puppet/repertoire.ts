// A puppet's vocabulary is fixed when its server starts, so it is drawn up for all cases of a template at once.
import { type Part, piecesOf } from "./part.js";
import { basicPlan, type Setting } from "./plan.js";
import type { StagePlan } from "./stage.js";
import { TokenType } from "./vocabulary.js";

/** Every token slows each step. A case whose pieces do not fit gets a server of its own. */
const MAX_SHARED_PIECES = 6000;

export class Repertoire {
  readonly #settings = new Map<string, { pieces: Set<string>; plan?: StagePlan }>();

  add(part: Part): void {
    const { pieces } = this.#entry(part.setting);
    if (pieces.size < MAX_SHARED_PIECES) for (const text of piecesOf(part, "word")) pieces.add(text);
  }

  /** The same object for all cases that can share a server. */
  planFor(setting: Setting): StagePlan {
    const entry = this.#entry(setting);
    entry.plan ??= basicPlan(
      setting,
      [...entry.pieces].map((text) => [text, TokenType.Normal]),
    );
    return entry.plan;
  }

  #entry({ format, serverArgs, template }: Setting) {
    const key = JSON.stringify([format?.id, serverArgs]) + template;
    const entry = this.#settings.get(key) ?? { pieces: new Set<string>() };
    this.#settings.set(key, entry);
    return entry;
  }
}
