// Reads the raw output from the debug log. That has the text of each token, but not the request that it belongs to.
import { asObject, type JsonObject, stringifyJson, tryParseJson } from "../../util/json.js";
import { type LogEntry, TRACEBACK_START } from "./server-log.js";

const REQUEST = "Incoming Request Body: ";
const WHOLE_STARTS = "Starting completion:";
const STREAM_STARTS = "Starting stream:";
const WHOLE_ENDS = "Outgoing Response: ";
/** Some are never asked for, such as those of requests that are not recorded. */
const KEPT = 32;

interface Generation {
  messages: string;
  /** Undefined until it has begun. */
  tokens?: string[];
  /** A reply that its client had left was still being written. */
  isMixed: boolean;
}

const describeMessages = ({ messages = null }: JsonObject): string => stringifyJson(messages);

export class LoggedOutputs {
  #generations: Generation[] = [];
  #open: Generation | undefined;
  #wholeUnderWay = 0;

  read(entries: readonly LogEntry[]): void {
    for (const { level, text } of entries) {
      const [own = "", traceback] = text.split(TRACEBACK_START);
      if (level === "DEBUG") this.#readDebug(own);
      if (traceback !== undefined) this.#end();
    }
  }

  /** The output of the earliest request with these messages. It is right only if no other was under way. */
  take(request: JsonObject): string | undefined {
    const messages = describeMessages(request);
    const found = this.#generations.find((generation) => generation.messages === messages);
    this.#generations = this.#generations.filter((generation) => generation !== found);
    return found?.isMixed ? undefined : found?.tokens?.join("");
  }

  #readDebug(text: string): void {
    if (text.startsWith(REQUEST)) {
      const messages = describeMessages(asObject(tryParseJson(text.slice(REQUEST.length))));
      this.#open = { messages, isMixed: this.#wholeUnderWay > 0 };
      this.#generations = [...this.#generations.slice(-KEPT), this.#open];
    } else if (text === WHOLE_STARTS || text === STREAM_STARTS) {
      if (text === WHOLE_STARTS) this.#wholeUnderWay++;
      if (this.#open) this.#open.tokens ??= [];
    } else if (text.startsWith(WHOLE_ENDS)) this.#end();
    else this.#open?.tokens?.push(text);
  }

  #end(): void {
    this.#wholeUnderWay = Math.max(0, this.#wholeUnderWay - 1);
    this.#open = undefined;
  }
}
