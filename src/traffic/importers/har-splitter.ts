import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import type { Json } from "../../util/json.js";

/** In `{"log": {"entries": [`, the key stands at this depth. */
const KEY_DEPTH = 2;

function createTokenizer(): Tokenizer {
  const tokenizer = new Tokenizer();
  // Its own decoder takes a U+FEFF inside a string for a byte order mark, and drops it.
  Reflect.get(tokenizer, "bufferedString").decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return tokenizer;
}

/** Gives the entries as the text is read, so that a file that was cut off still gives its whole ones. */
export class EntrySplitter {
  depth = 0;
  foundEntries = false;
  /** Nothing after a fault of syntax can be read. */
  isBroken = false;
  readonly #tokenizer = createTokenizer();
  readonly #entries: Json[] = [];

  constructor() {
    const parser = new TokenParser({ paths: ["$.*.entries.*"], keepStack: false, separator: "" });
    parser.onValue = ({ value }) => this.#entries.push(value as Json);
    this.#tokenizer.onError = () => (this.isBroken = true);
    this.#tokenizer.onToken = (parsed) => {
      if (parsed.token === TokenType.LEFT_BRACE) this.depth++;
      if (parsed.token === TokenType.RIGHT_BRACE) this.depth--;
      this.foundEntries ||= this.depth === KEY_DEPTH && parsed.value === "entries";
      parser.write(parsed);
    };
  }

  add(text: string): Json[] {
    this.#tokenizer.write(text);
    return this.#entries.splice(0);
  }
}
