// Counts with the model's own tokenizer: that of the running server, or else its vocabulary on the user's binary.
import { blankModel } from "../../../puppet/blank-model.js";
import { ConformError } from "../../../util/errors.js";
import { keyHeaders } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { remember } from "../../../util/remember.js";
import type { ChosenServer } from "../../running.js";
import type { Binary } from "../puppet/binary.js";
import { OwnServer } from "../puppet/own-server.js";
import { LlamaClient } from "../server/client.js";

const SMALL_CONTEXT = 256;
const TIMEOUT_MS = 10_000;

/** Through llama-swap, any call would load a model that it has dropped since. */
async function countOnRunning(
  { server, model, key }: ChosenServer,
  text: string,
): Promise<number | undefined> {
  if (server.role === "swapper") return undefined;
  const client = new LlamaClient(server.url, { headers: keyHeaders(key), timeoutMs: TIMEOUT_MS });
  return (await client.tokenize(text, { model: model.id }))?.length || undefined;
}

export class Tokenizer {
  #server: Promise<OwnServer | undefined> | undefined;
  #isClosed = false;
  readonly #counts = new Map<string, Promise<number | undefined>>();

  constructor(
    readonly binary: Binary,
    readonly running?: ChosenServer,
  ) {}

  /** `vocabulary` is that of the user's one model. */
  count(text: string, vocabulary?: JsonObject): Promise<number | undefined> {
    return remember(this.#counts, text, () => this.#count(text, vocabulary));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#server)?.stop();
  }

  async #count(text: string, vocabulary?: JsonObject): Promise<number | undefined> {
    const counted = this.running && (await countOnRunning(this.running, text));
    if (counted !== undefined || !vocabulary || this.#isClosed) return counted;
    this.#server ??= this.#start(vocabulary);
    return (await (await this.#server)?.client.tokenize(text))?.length || undefined;
  }

  /** An older build may not know the tokenizer. The count is then estimated. */
  #start(vocabulary: JsonObject): Promise<OwnServer | undefined> {
    const args = [...this.binary.tuning, "-c", String(SMALL_CONTEXT), "-np", "1"];
    return OwnServer.start(this.binary, { gguf: blankModel(SMALL_CONTEXT, vocabulary), args }).catch(
      (error) => {
        if (error instanceof ConformError) return undefined;
        throw error;
      },
    );
  }
}
