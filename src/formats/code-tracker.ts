/** Follows Markdown text as it arrives, to tell whether its end lies inside a code fence or inline code. */
export class CodeTracker {
  /** The number of backticks that opened the code, or 0 outside code. */
  #opened = 0;
  /** Backticks at the end of the text so far: their run may go on in the next piece. */
  #run = 0;

  get inCode(): boolean {
    return this.#afterRun() > 0;
  }

  add(text: string): void {
    for (const [piece] of text.matchAll(/`+|[^`]+/g)) {
      if (piece.startsWith("`")) {
        this.#run += piece.length;
        continue;
      }
      this.#opened = this.#afterRun();
      this.#run = 0;
      if (this.#opened < 3 && piece.includes("\n")) this.#opened = 0;
    }
  }

  #afterRun(): number {
    if (this.#opened === 0) return this.#run;
    return this.#run === this.#opened || (this.#opened >= 3 && this.#run > this.#opened) ? 0 : this.#opened;
  }
}
