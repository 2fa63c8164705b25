// The puppet as a stock "llama" folder, which the server loads when a request names it. It holds no code.
import { describeTokenizer, spellBytes } from "../../../puppet/byte-level.js";
import { FEED_FORWARD, puppetTensors, ROPE_BASE, WIDTH } from "../../../puppet/model.js";
import { EOS_ID, Vocabulary } from "../../../puppet/vocabulary.js";
import type { ReproFiles } from "../../../replay/target.js";
import { TokenType } from "../../../templates/model-file.js";
import { writeSafetensors } from "./safetensors.js";

const LAYER = "model.layers.0";
const TENSOR_NAMES: Record<string, string> = {
  "token_embd.weight": "model.embed_tokens.weight",
  "blk.0.attn_norm.weight": `${LAYER}.input_layernorm.weight`,
  "blk.0.attn_q.weight": `${LAYER}.self_attn.q_proj.weight`,
  "blk.0.attn_k.weight": `${LAYER}.self_attn.k_proj.weight`,
  "blk.0.attn_v.weight": `${LAYER}.self_attn.v_proj.weight`,
  "blk.0.attn_output.weight": `${LAYER}.self_attn.o_proj.weight`,
  "blk.0.ffn_norm.weight": `${LAYER}.post_attention_layernorm.weight`,
  "blk.0.ffn_gate.weight": `${LAYER}.mlp.gate_proj.weight`,
  "blk.0.ffn_up.weight": `${LAYER}.mlp.up_proj.weight`,
  "blk.0.ffn_down.weight": `${LAYER}.mlp.down_proj.weight`,
  "output_norm.weight": "model.norm.weight",
  "output.weight": "lm_head.weight",
};

/** The server looks only for markers in a prompt's tokens. So the text between two of them is cut short, which keeps an agent's prompt cheap. */
const SHORTEN_TEXT = { type: "Replace", pattern: { Regex: "(?<=[\\s\\S]{48})[\\s\\S]+" }, content: "" };

export interface FolderPlan {
  vocabulary: Vocabulary;
  /** Those that end a turn, besides the vocabulary's own. */
  endTokens: readonly string[];
  lag: number;
  template: string;
  /** Its `tool_parser_type`. */
  parser?: string;
}

function writeTokenizer({ entries, size }: Vocabulary): object {
  const isMarker = (type: TokenType) => type !== TokenType.Byte && type !== TokenType.Normal;
  const spellings = entries.map(([text, type]) => {
    if (isMarker(type)) return text;
    return spellBytes(type === TokenType.Byte ? Uint8Array.of(Number(text.slice(1, -1))) : Buffer.from(text));
  });
  const tokens = [...spellings, ...entries.map((_, id) => Vocabulary.cue(id))];
  const isAdded = (id: number) => id >= size || isMarker(entries[id]?.[1] ?? TokenType.Normal);
  const added = tokens.flatMap((content, id) => (isAdded(id) ? { id, content, special: false } : []));
  return { ...describeTokenizer(tokens, added), normalizer: SHORTEN_TEXT };
}

export function listFolderFiles({ vocabulary, endTokens, lag, template, parser }: FolderPlan): ReproFiles {
  const [, bos, eos] = vocabulary.entries.map(([text]) => text);
  const config = {
    model_type: "llama",
    hidden_size: WIDTH,
    intermediate_size: FEED_FORWARD,
    num_hidden_layers: 1,
    num_attention_heads: 1,
    rms_norm_eps: 1e-6,
    vocab_size: 2 * vocabulary.size,
    rope_theta: ROPE_BASE,
    rope_traditional: true,
    tie_word_embeddings: false,
    eos_token_id: [EOS_ID, ...endTokens.flatMap((text) => vocabulary.idOf(text) ?? [])],
  };
  const tokenizerConfig = {
    tokenizer_class: "PreTrainedTokenizerFast",
    bos_token: bos,
    eos_token: eos,
    tool_parser_type: parser,
  };
  const tensors = Object.entries(puppetTensors(vocabulary.size, lag));
  const renamed = Object.fromEntries(tensors.map(([name, tensor]) => [TENSOR_NAMES[name], tensor]));
  return new Map<string, string | Buffer>([
    ["config.json", JSON.stringify(config)],
    ["tokenizer.json", JSON.stringify(writeTokenizer(vocabulary))],
    ["tokenizer_config.json", JSON.stringify(tokenizerConfig)],
    ["chat_template.jinja", template],
    ["model.safetensors", writeSafetensors(renamed)],
  ]);
}
