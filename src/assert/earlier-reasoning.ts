// A server that loses track of a think block gives as the answer what it gave as reasoning before.
import { LRUCache } from "lru-cache";
import type { PastMessage } from "../core/history.js";
import type { Reply } from "../core/reply.js";
import { digestOf } from "../util/digest.js";

const REMEMBERED = 4096;
/** A shorter start can be the same by chance. */
const COMPARED = 60;

const startOf = (text: string): string => text.trimStart().slice(0, COMPARED);
const keyOf = (history: readonly PastMessage[], start: string): string =>
  digestOf(JSON.stringify([history.length, history.at(-1)?.text, start]));

export class EarlierReasoning {
  readonly #starts = new LRUCache<string, true>({ maxSize: REMEMBERED, sizeCalculation: () => 1 });

  /** Remembers a reply, and tells whether its content begins as the reasoning of an earlier one to the same question. */
  add(history: readonly PastMessage[], { content, reasoning }: Reply): boolean {
    const [answer, thought] = [startOf(content), startOf(reasoning)];
    if (thought === "") return answer.length === COMPARED && this.#starts.has(keyOf(history, answer));
    if (thought.length === COMPARED && !content.includes(thought))
      this.#starts.set(keyOf(history, thought), true);
    return false;
  }
}
