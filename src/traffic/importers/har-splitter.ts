/** In `{"log": {"entries": [`, an entry opens at this depth. */
const ENTRY_DEPTH = 3;

/** Cuts the entries out of the text as it is read, so that a file that was cut off still gives its whole ones. */
export class EntrySplitter {
  depth = 0;
  foundEntries = false;
  #inString = false;
  #escaped = false;
  #inEntries = false;
  /** The text since the last entry, or since the start of the present one. */
  #held = "";

  *add(text: string): Generator<string> {
    let from = 0;
    let skipTo = this.#escaped ? 1 : 0;
    for (const { 0: character, index } of text.matchAll(/["\\[\]{}]/g)) {
      if (index < skipTo) continue;
      if (character === "\\") skipTo = index + 2;
      else if (character === '"') this.#inString = !this.#inString;
      else if (this.#inString) continue;
      else if (character === "{" || character === "[") {
        if (this.depth === ENTRY_DEPTH - 1)
          this.#inEntries = /"entries"\s*:\s*$/.test((this.#held + text.slice(from, index)).slice(-64));
        this.foundEntries ||= this.#inEntries;
        if (this.depth++ === ENTRY_DEPTH) [this.#held, from] = ["", index];
      } else if (--this.depth === ENTRY_DEPTH) {
        if (this.#inEntries) yield this.#held + text.slice(from, index + 1);
        [this.#held, from] = ["", index + 1];
      }
    }
    this.#escaped = skipTo > text.length;
    this.#held += text.slice(from);
  }
}
