// A puppet's vocabulary is fixed when its server starts, so it is drawn up for all cases of a template at once.

import { TokenType } from "../templates/model-file.js";
import { remember } from "../util/remember.js";
import type { PuppetPlan } from "./plan.js";
import { basicPlan, type TemplateConfig } from "./plan.js";
import { listPieces, type ScriptedCase } from "./scripted-case.js";

/** Every token slows each step. A case whose pieces do not fit gets a server of its own. */
const MAX_SHARED_PIECES = 6000;

export class SharedVocabulary {
  readonly #byConfig = new Map<string, { pieces: Set<string>; plan?: PuppetPlan }>();

  add(scripted: ScriptedCase): void {
    const { pieces } = this.#entry(scripted.config);
    if (pieces.size < MAX_SHARED_PIECES) for (const text of listPieces(scripted, "word")) pieces.add(text);
  }

  /** The same object for all cases that can share a server. */
  planFor(config: TemplateConfig): PuppetPlan {
    const entry = this.#entry(config);
    entry.plan ??= basicPlan(
      config,
      [...entry.pieces].map((text) => [text, TokenType.Normal]),
    );
    return entry.plan;
  }

  #entry({ format, serverArgs, template, vocabulary }: TemplateConfig) {
    const key = JSON.stringify([format?.id, serverArgs, vocabulary.eos]) + template;
    return remember(this.#byConfig, key, () => ({ pieces: new Set<string>() }));
  }
}
