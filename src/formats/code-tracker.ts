/** Follows Markdown text as it arrives, to tell whether its end lies inside a code fence or inline code. */
export class CodeTracker {
  /** The backticks or tildes that opened the code, or "" outside code. */
  #opened = "";
  /** Backticks or tildes at the end of the text so far: their run may go on in the next piece. */
  #run = "";
  /** Tildes make a fence only at the start of a line. */
  #lineHasText = false;

  get inCode(): boolean {
    return this.#afterRun() !== "";
  }

  add(text: string): void {
    for (const [piece] of text.matchAll(/`+|~+|[^`~]+/g)) {
      if (this.#run && !this.#run.startsWith(piece.charAt(0))) {
        this.#opened = this.#afterRun();
        this.#run = "";
        this.#lineHasText = true;
      }
      if (/^[`~]/.test(piece)) {
        this.#run += piece;
        continue;
      }
      const lineStart = piece.lastIndexOf("\n") + 1;
      if (lineStart > 0 && this.#opened.length < 3) this.#opened = "";
      this.#lineHasText = (lineStart === 0 && this.#lineHasText) || piece.slice(lineStart).trim() !== "";
    }
  }

  #afterRun(): string {
    const [opened, run] = [this.#opened, this.#run];
    if (run.startsWith("~") && (run.length < 3 || this.#lineHasText)) return opened;
    if (!opened) return run;
    return run === opened || (opened.length >= 3 && run.startsWith(opened)) ? "" : opened;
  }
}
