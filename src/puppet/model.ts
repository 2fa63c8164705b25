// The puppet: a transformer of one layer and one head, with weights set by hand. At every position it says
// the token whose cue stands `lag` positions back. docs/internals/puppet.md explains the method.

import { TokenType } from "../templates/model-file.js";
import { bool, f32, i32, list, type Tensor, text, u32, writeGguf } from "./gguf.js";
import { BOS_ID, EOS_ID, Vocabulary } from "./vocabulary.js";

export const MODEL_FILE = "puppet.gguf";
export const ABOUT_PUPPET = `${MODEL_FILE} is a tiny model that writes output.txt, cued by the private-use characters in the request.`;

export const WIDTH = 64;
export const FEED_FORWARD = 32;
export const ROPE_BASE = 10_000;
/** A token id is carried as this many signs. */
const BITS = 16;

// The lanes of the residual stream.
/** Always 1. Query and key are made from it, so attention depends on position alone. */
const CONSTANT = 0;
/** In a cue: the code of the token that it stands for. */
const CUED = CONSTANT + 1;
/** Attention copies the code to here, and the output matrix reads it. */
const FETCHED = CUED + BITS;
/** Gives every other token the length of a cue, so that normalisation scales all alike. */
const FILLER = FETCHED + BITS;

/** Makes attention sharp enough to tell neighbouring positions apart. */
const ATTENTION_GAIN = 16;
const OUTPUT_GAIN = 20;

function matrix(
  rows: number,
  columns: number,
  cell: (row: number, column: number) => number = () => 0,
): Tensor {
  const data = new Float32Array(rows * columns).map((_, at) => cell(Math.floor(at / columns), at % columns));
  return { shape: [columns, rows], data };
}

const inLanes = (slot: number, first: number): boolean => slot >= first && slot < first + BITS;

/** The code of `id` as +1 and -1, in the lanes from `first`. */
const code = (id: number, slot: number, first: number): number =>
  inLanes(slot, first) ? ((id >> (slot - first)) & 1) * 2 - 1 : 0;

/** Rotary encoding turns each pair of lanes by position. A query turned back by `lag` meets that key head on. */
function query(slot: number, lag: number): number {
  const angle = -lag * ROPE_BASE ** (-(slot & ~1) / WIDTH);
  return ATTENTION_GAIN * (slot % 2 === 0 ? Math.cos(angle) : Math.sin(angle));
}

/** By their names in a GGUF file. `size` is that of the vocabulary, without its cues. */
export function puppetTensors(size: number, lag: number): Record<string, Tensor> {
  // Undoes RMS normalisation for a vector of BITS + 1 unit entries.
  const norm = { shape: [WIDTH], data: new Float32Array(WIDTH).fill(Math.sqrt((BITS + 1) / WIDTH)) };
  return {
    "token_embd.weight": matrix(2 * size, WIDTH, (id, slot) => {
      if (slot === CONSTANT) return 1;
      return id < size ? Number(inLanes(slot, FILLER)) : code(id - size, slot, CUED);
    }),
    "blk.0.attn_norm.weight": norm,
    "blk.0.attn_q.weight": matrix(WIDTH, WIDTH, (row, slot) => (slot === CONSTANT ? query(row, lag) : 0)),
    "blk.0.attn_k.weight": matrix(WIDTH, WIDTH, (row, slot) =>
      slot === CONSTANT && row % 2 === 0 ? ATTENTION_GAIN : 0,
    ),
    "blk.0.attn_v.weight": matrix(WIDTH, WIDTH, (bit, slot) => Number(bit < BITS && slot === CUED + bit)),
    "blk.0.attn_output.weight": matrix(WIDTH, WIDTH, (slot, bit) =>
      Number(bit < BITS && slot === FETCHED + bit),
    ),
    "blk.0.ffn_norm.weight": norm,
    "blk.0.ffn_gate.weight": matrix(FEED_FORWARD, WIDTH),
    "blk.0.ffn_up.weight": matrix(FEED_FORWARD, WIDTH),
    "blk.0.ffn_down.weight": matrix(WIDTH, FEED_FORWARD),
    "output_norm.weight": norm,
    "output.weight": matrix(2 * size, WIDTH, (id, slot) => {
      // Where no cue was fetched, the turn ends.
      if (slot === CONSTANT) return id === EOS_ID ? OUTPUT_GAIN / 2 : 0;
      return id < size ? OUTPUT_GAIN * code(id, slot, FETCHED) : 0;
    }),
  };
}

export function puppetModel(vocabulary: Vocabulary, lag: number, template: string): Buffer {
  const cues = vocabulary.entries.map((_, id) => [Vocabulary.cue(id), TokenType.Normal] as const);
  const tokens = [...vocabulary.entries, ...cues];
  const metadata = {
    "general.architecture": text("llama"),
    "general.name": text("puppet"),
    "llama.context_length": u32(2 ** 20),
    "llama.embedding_length": u32(WIDTH),
    "llama.block_count": u32(1),
    "llama.feed_forward_length": u32(FEED_FORWARD),
    "llama.attention.head_count": u32(1),
    "llama.attention.head_count_kv": u32(1),
    "llama.attention.layer_norm_rms_epsilon": f32(1e-6),
    "llama.rope.dimension_count": u32(WIDTH),
    "llama.rope.freq_base": f32(ROPE_BASE),
    "tokenizer.ggml.model": text("llama"),
    "tokenizer.ggml.tokens": list(tokens.map(([spelling]) => text(spelling))),
    "tokenizer.ggml.token_type": list(tokens.map(([, type]) => i32(type))),
    "tokenizer.ggml.scores": list(tokens.map(() => f32(0))),
    "tokenizer.ggml.bos_token_id": u32(BOS_ID),
    "tokenizer.ggml.eos_token_id": u32(EOS_ID),
    "tokenizer.ggml.add_bos_token": bool(false),
    "tokenizer.ggml.add_space_prefix": bool(false),
    "tokenizer.chat_template": text(template),
  };
  return writeGguf(metadata, puppetTensors(vocabulary.size, lag));
}
