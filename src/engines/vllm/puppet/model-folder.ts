// A model without weights, whose tokenizer has one token for each byte and for each marker.

import { BYTE_IDS, BYTE_TOKENS, describeTokenizer } from "../../../puppet/byte-level.js";
import type { Piece } from "../../../puppet/script.js";
import type { VocabularySpec } from "../../../puppet/vocabulary.js";

/** An agent's prompt has about as many tokens as bytes here. */
const CONTEXT_SIZE = 2 ** 22;

/** vLLM reads Harmony by the ids of the real vocabulary, which it carries itself. */
const HARMONY_IDS = new Map([
  ["<|startoftext|>", 199_998],
  ["<|return|>", 200_002],
  ["<|constrain|>", 200_003],
  ["<|channel|>", 200_005],
  ["<|start|>", 200_006],
  ["<|end|>", 200_007],
  ["<|message|>", 200_008],
  ["<|call|>", 200_012],
]);

/** For these formats, vLLM goes by the model's architecture too. */
const ARCHITECTURES = new Map([
  ["harmony", { architectures: ["GptOssForCausalLM"], model_type: "gpt_oss" }],
  ["command-r7b", { architectures: ["Cohere2ForCausalLM"], model_type: "cohere2" }],
]);
const USUAL_ARCHITECTURE = { architectures: ["LlamaForCausalLM"], model_type: "llama" };

export class WeightlessModel {
  readonly architecture: typeof USUAL_ARCHITECTURE;
  readonly isHarmony: boolean;
  readonly #ids: Map<string, number>;

  constructor(
    readonly vocabulary: VocabularySpec,
    readonly endTokens: readonly string[],
    formatId = "",
  ) {
    this.architecture = ARCHITECTURES.get(formatId) ?? USUAL_ARCHITECTURE;
    this.isHarmony = formatId === "harmony";
    const { bos, eos, tokens } = vocabulary;
    const markers = new Set([eos, bos, ...endTokens, ...tokens.map(([text]) => text)]);
    this.#ids = this.isHarmony
      ? HARMONY_IDS
      : new Map([...markers].map((text, at) => [text, BYTE_TOKENS.length + at]));
  }

  encode({ text, kind }: Pick<Piece, "text" | "kind">): number[] {
    const id = kind === "marker" ? this.#ids.get(text) : undefined;
    return id === undefined ? [...Buffer.from(text)].map((byte) => BYTE_IDS[byte] ?? 0) : [id];
  }

  /** The text of each file of its folder. */
  files(): Map<string, string> {
    const { bos, eos } = this.vocabulary;
    const contents = {
      "config.json": this.#config(),
      "generation_config.json": {
        eos_token_id: [eos, ...this.endTokens].flatMap((text) => this.#ids.get(text) ?? []),
      },
      "tokenizer.json": this.#tokenizer(),
      "tokenizer_config.json": { tokenizer_class: "PreTrainedTokenizerFast", bos_token: bos, eos_token: eos },
    };
    return new Map(Object.entries(contents).map(([name, content]) => [name, JSON.stringify(content)]));
  }

  get #size(): number {
    return Math.max(...this.#ids.values()) + 1;
  }

  #config(): object {
    return {
      ...this.architecture,
      hidden_size: 64,
      intermediate_size: 64,
      num_attention_heads: 1,
      num_key_value_heads: 1,
      num_hidden_layers: 1,
      vocab_size: this.#size,
      max_position_embeddings: CONTEXT_SIZE,
      eos_token_id: this.#ids.get(this.vocabulary.eos),
      torch_dtype: "float32",
    };
  }

  #tokenizer(): object {
    const markers = new Map([...this.#ids].map(([text, id]) => [id, text]));
    const tokens = Array.from(
      { length: this.#size },
      (_, id) => BYTE_TOKENS[id] ?? markers.get(id) ?? `<${id}>`,
    );
    const control = [this.vocabulary.bos, this.vocabulary.eos, ...this.endTokens];
    const isSpecial = (text: string): boolean => this.isHarmony || control.includes(text);
    const added = [...this.#ids].map(([content, id]) => ({ id, content, special: isSpecial(content) }));
    return describeTokenizer(tokens, added);
  }
}
