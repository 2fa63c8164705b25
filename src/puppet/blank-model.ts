// A model that has another's trained context and tokenizer, and next to no weights. A server can be asked about it, but it says nothing.
import { TokenType } from "../templates/model-file.js";
import { asArray, asString, type Json, type JsonObject } from "../util/json.js";
import { bool, f32, i32, list, type Tensor, text, u32, type Value, writeGguf } from "./gguf.js";

const WIDTH = 8;
const TOKENS = "tokenizer.ggml.tokens";
const BYTES = Array.from(
  { length: 256 },
  (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
);
const BYTE_TOKENIZER: JsonObject = {
  "tokenizer.ggml.model": "llama",
  [TOKENS]: ["<unk>", "<s>", "</s>", ...BYTES],
  "tokenizer.ggml.token_type": [
    ...[TokenType.Unknown, TokenType.Control, TokenType.Control],
    ...BYTES.map(() => TokenType.Byte),
  ],
};

/** Two tokens that are no valid UTF-8 may have been read as the same text, which a server refuses. */
function makeDistinct(tokens: Json[]): string[] {
  const seen = new Set<string>();
  for (const token of tokens.map(asString)) seen.add(seen.has(token) ? `<same as ${seen.size}>` : token);
  return [...seen];
}

function toValue(key: string, value: Json | undefined): Value | undefined {
  if (typeof value === "string") return text(value);
  if (typeof value === "boolean") return bool(value);
  if (typeof value === "number") return u32(value);
  const items = asArray(value);
  if (key === TOKENS) return list(makeDistinct(items).map(text));
  if (key.endsWith(".merges")) return list(items.map((merge) => text(asString(merge))));
  if (key.endsWith(".scores")) return list(items.map((score) => f32(Number(score))));
  return key.endsWith(".token_type") ? list(items.map((type) => i32(Number(type)))) : undefined;
}

const zeros = (...shape: number[]): Tensor => ({
  shape,
  data: new Float32Array(shape.reduce((size, length) => size * length)),
});

/** `tokenizer` has the `tokenizer.ggml` fields of a model's header. */
export function blankModel(trainedContext: number, tokenizer: JsonObject = BYTE_TOKENIZER): Buffer {
  const metadata: Record<string, Value> = {
    "general.architecture": text("llama"),
    "llama.context_length": u32(trainedContext),
    "llama.embedding_length": u32(WIDTH),
    "llama.block_count": u32(1),
    "llama.feed_forward_length": u32(WIDTH),
    "llama.attention.head_count": u32(1),
    "llama.attention.head_count_kv": u32(1),
    "llama.attention.layer_norm_rms_epsilon": f32(1e-6),
    "llama.rope.dimension_count": u32(WIDTH),
  };
  for (const [key, given] of Object.entries(tokenizer)) {
    const value = toValue(key, given);
    if (value) metadata[key] = value;
  }
  const matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  const norms = ["blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"];
  return writeGguf(metadata, {
    "token_embd.weight": zeros(WIDTH, asArray(tokenizer[TOKENS]).length),
    ...Object.fromEntries(matrices.map((name) => [`blk.0.${name}.weight`, zeros(WIDTH, WIDTH)])),
    ...Object.fromEntries(norms.map((name) => [`${name}.weight`, zeros(WIDTH)])),
  });
}
