import { blankModel } from "../../../puppet/blank-model.js";
import { jsonBody } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { remember } from "../../../util/remember.js";
import { asSize, fetchObjects } from "../../model-list.js";
import { toModelFile } from "../puppet/model.js";
import { PuppetHost } from "../puppet/server.js";

const TIMEOUT_MS = 60_000;
const NAME = "blank";
/** The time to read a prompt grows with its square, and prompts share their start, so a text is counted in pieces. */
const PIECE = /.{1,4000}(?=\s|$)|.{1,4000}/gsu;
/** Room for a token to each byte of a piece. */
const COUNTING_CONTEXT = 16_384;

async function startWith(binary: string, gguf: Buffer, variables?: NodeJS.ProcessEnv): Promise<PuppetHost> {
  const host = await PuppetHost.start(binary, TIMEOUT_MS, { variables });
  try {
    const file = toModelFile(gguf);
    host.store(file);
    const files = { "blank.gguf": file.digest };
    const parameters = { num_thread: 1, num_gpu: 0 };
    await host.client.post("/api/create", { model: NAME, files, parameters, stream: false });
    return host;
  } catch (error) {
    await host.stop();
    throw error;
  }
}

/** The context with which Ollama loads a model that sets none. Its default depends on the memory of the machine's GPUs. */
export async function askForContext(
  binary: string,
  trained: number,
  variables: NodeJS.ProcessEnv,
): Promise<number | undefined> {
  const host = await startWith(binary, blankModel(trained), variables);
  try {
    await host.client.post("/api/generate", { model: NAME, stream: false });
    const [loaded] = await fetchObjects(host.client, "/api/ps", "models");
    return asSize(loaded?.context_length);
  } finally {
    await host.stop();
  }
}

/** Ollama has no route to tokenize with, but it counts the prompt of a request. */
export class Tokenizer {
  #host: Promise<PuppetHost> | undefined;
  #isClosed = false;
  readonly #counts = new Map<string, Promise<number | undefined>>();

  constructor(readonly binary: string) {}

  /** Each piece may add a token. */
  async count(text: string, vocabulary: JsonObject): Promise<number | undefined> {
    let total = 0;
    for (const piece of text.match(PIECE) ?? []) {
      const pending = remember(this.#counts, piece, () => this.#countPiece(piece, vocabulary));
      const count = await pending;
      if (count === undefined) return undefined;
      total += count;
    }
    return total;
  }

  async #countPiece(prompt: string, vocabulary: JsonObject): Promise<number | undefined> {
    if (this.#isClosed) return undefined;
    this.#host ??= startWith(this.binary, blankModel(COUNTING_CONTEXT, vocabulary));
    const { client } = await this.#host;
    const options = { num_ctx: COUNTING_CONTEXT, num_predict: 1 };
    const request = { model: NAME, prompt, raw: true, stream: false, options };
    return asSize(jsonBody(await client.post("/api/generate", request))?.prompt_eval_count);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#host)?.stop();
  }
}
