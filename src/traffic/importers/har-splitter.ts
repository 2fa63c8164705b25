import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import type { Json } from "../../util/json.js";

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

  /** `keys` lead from the top of the file to the list. */
  constructor(keys = ["*", "entries"]) {
    const parser = new TokenParser({ paths: [`$.${keys.join(".")}.*`], keepStack: false, separator: "" });
    parser.onValue = ({ value }) => this.#entries.push(value as Json);
    this.#tokenizer.onError = () => (this.isBroken = true);
    this.#tokenizer.onToken = (parsed) => {
      if (parsed.token === TokenType.LEFT_BRACE) this.depth++;
      if (parsed.token === TokenType.RIGHT_BRACE) this.depth--;
      this.foundEntries ||= this.depth === keys.length && parsed.value === keys.at(-1);
      parser.write(parsed);
    };
  }

  add(text: string): Json[] {
    this.#tokenizer.write(text);
    return this.#entries.splice(0);
  }
}
