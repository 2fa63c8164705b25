// What the doctor may send to a live server for one agent.
import { ConformError } from "../../../util/errors.js";

const MOST_PROMPT_TOKENS = 30_000;
/** A request's size is only estimated before it is sent. */
const MARGIN = 1000;
/** Few tokenizers need more for JSON. One that is seen to is reckoned with from then on. */
const USUAL_TOKENS_PER_CHARACTER = 1 / 3;
/** A count below this share is made up, or leaves out the cache. */
const FEWEST_TOKENS_PER_CHARACTER = 1 / 6;
/** In a shorter request, the template's own text outweighs the rest. */
const SHORTEST_TELLING_REQUEST = 800;

export class Allowance {
  #spent = 0;
  #tokensPerCharacter = USUAL_TOKENS_PER_CHARACTER;
  #heldBack = 0;

  get left(): number {
    return MOST_PROMPT_TOKENS - MARGIN - this.#heldBack - this.#spent;
  }

  spend(tokens: number): void {
    if (tokens > this.left)
      throw new ConformError(
        `that would take more than the ${MOST_PROMPT_TOKENS} prompt tokens that a live server is sent for one agent`,
      );
    this.#spent += tokens;
  }

  /** Pays for a request of this length by an estimate, and then by the server's count. */
  async payFor<Answer>(
    characters: number,
    send: () => Promise<Answer>,
    readCount: (answer: Answer) => number | undefined,
  ): Promise<Answer> {
    const estimate = Math.ceil(characters * this.#tokensPerCharacter);
    this.spend(estimate);
    const answer = await send();
    const count = readCount(answer) ?? 0;
    if (count < characters * FEWEST_TOKENS_PER_CHARACTER) return answer;
    this.#spent += count - estimate;
    if (characters >= SHORTEST_TELLING_REQUEST)
      this.#tokensPerCharacter = Math.max(this.#tokensPerCharacter, count / characters);
    return answer;
  }

  /** Lets `work` spend no more than this. */
  async within<T>(tokens: number, work: () => Promise<T>): Promise<T> {
    this.#heldBack = Math.max(0, this.left - tokens);
    return work().finally(() => {
      this.#heldBack = 0;
    });
  }
}
