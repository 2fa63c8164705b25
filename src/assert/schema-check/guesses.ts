// Some parts of a schema cannot be decided here. Under `not` or `oneOf`, taking one for met could make a sound
// value fail, so a value counts as wrong only if it fails whichever way each of them comes out.

export class Guesses {
  /** The parts of the schema that were guessed at, in words. */
  readonly parts = new Set<string>();
  readonly #answers: boolean[] = [];
  #asked = 0;

  /** Whether the value meets this part, in the present round. */
  guess(part: string): boolean {
    this.parts.add(part);
    if (this.#asked === this.#answers.length) this.#answers.push(true);
    return this.#answers[this.#asked++] === true;
  }

  /** Goes on to answers that have not been tried. False if there are none. */
  nextRound(): boolean {
    const lastYes = this.#answers.lastIndexOf(true);
    this.#answers.splice(Math.max(0, lastYes), Infinity, false);
    this.#asked = 0;
    return lastYes >= 0;
  }
}
