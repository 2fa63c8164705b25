// How many tokens one request may have on a live server: as the server tells, or else by sending one long prompt.

import { spellNumber } from "../../../replay/room-to-work.js";
import { ConformError } from "../../../util/errors.js";
import type { Allowance } from "./allowance.js";
import type { Guest } from "./guest.js";

const FILLER = " and the cat is in the old red house now";
const WORDS_IN_FILLER = 10;
const SAMPLE_FILLERS = 10;
/** No tokenizer needs more than a token for each byte of the sample. */
const SAMPLE_COST = SAMPLE_FILLERS * FILLER.length;
/** The length of a long prompt is reckoned from a sample, so it is not exact. */
const SHARE_THAT_MUST_COUNT = 0.97;
/** No server has less, so a shorter prompt shows nothing. */
const SHORTEST_PROBE = 512;

export type ContextReading =
  /** The server states its size. */
  | { kind: "stated"; size: number }
  | { kind: "refused"; sent: number }
  /** It kept `size` of the tokens, and did not say so. */
  | { kind: "cut"; sent: number; size: number }
  /** At least this much fits. 0 where nothing could be learnt. */
  | { kind: "fits"; size: number };

export class ContextGauge {
  #limit: Exclude<ContextReading, { kind: "fits" }> | undefined;
  #fits = 0;
  #probes = 0;
  #tokensInFiller: Promise<number | undefined> | undefined;

  constructor(readonly guest: Guest) {}

  /** Finds out whether `wanted` tokens fit, with a prompt of no more than `most`. All agents share what is learnt. */
  async measure(wanted: number, most: number, allowance: Allowance): Promise<ContextReading> {
    const limit = this.#limit;
    if (limit && (limit.kind === "stated" || limit.sent <= wanted)) return limit;
    const tokens = Math.min(wanted, most, allowance.left - SAMPLE_COST);
    if (tokens > Math.max(this.#fits, SHORTEST_PROBE)) {
      const reading = await this.#probe(tokens, allowance).catch((error): ContextReading => {
        // A prompt that takes too long says nothing about the context.
        if (error instanceof ConformError) return { kind: "fits", size: 0 };
        throw error;
      });
      if (reading.kind !== "fits") {
        this.#limit = reading;
        return reading;
      }
      this.#fits = Math.max(this.#fits, reading.size);
    }
    return { kind: "fits", size: this.#fits };
  }

  /** Undefined where the server's counts are missing or made up. */
  async #countFiller(allowance: Allowance): Promise<number | undefined> {
    allowance.spend(SAMPLE_COST);
    const { promptTokens: without = 0 } = await this.guest.greet();
    const { promptTokens = 0 } = await this.guest.sendPlain(`Hi${FILLER.repeat(SAMPLE_FILLERS)}`);
    const tokens = (promptTokens - without) / SAMPLE_FILLERS;
    return tokens >= WORDS_IN_FILLER / 2 ? tokens : undefined;
  }

  async #probe(tokens: number, allowance: Allowance): Promise<ContextReading> {
    this.#tokensInFiller ??= this.#countFiller(allowance);
    const perFiller = await this.#tokensInFiller;
    const { promptTokens: around = 0 } = await this.guest.greet();
    const fillers = Math.max(0, Math.floor((tokens - around) / (perFiller ?? WORDS_IN_FILLER)));
    allowance.spend(tokens);
    this.guest.onStep(
      `The server does not tell its context, so it gets one prompt of ${spellNumber(tokens)} tokens. On a CPU that can take minutes`,
    );
    // Each begins otherwise, since some servers do not count what they have in their cache.
    const attempt = await this.guest.sendPlain(`${++this.#probes}${FILLER.repeat(fillers)}`);
    const error = this.guest.classify(attempt);
    if (error?.kind === "context-size") {
      const size = error.sizes?.contextSize;
      return size === undefined ? { kind: "refused", sent: tokens } : { kind: "stated", size };
    }
    const { promptTokens = 0 } = attempt;
    if (error || perFiller === undefined || promptTokens <= around) return { kind: "fits", size: 0 };
    return promptTokens < tokens * SHARE_THAT_MUST_COUNT
      ? { kind: "cut", sent: tokens, size: promptTokens }
      : { kind: "fits", size: tokens };
  }
}
