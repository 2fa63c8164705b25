// How Hugging Face's byte-level tokenizers spell a byte, and the file that declares one.

const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const ALL_BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const PRINTABLE = ALL_BYTES.filter(isPrintable);
const UNPRINTABLE = ALL_BYTES.filter((byte) => !isPrintable(byte));
/** The order and the spelling are those of GPT-2, which gpt-oss shares. */
const BYTES = [...PRINTABLE, ...UNPRINTABLE];
export const BYTE_TOKENS = [...PRINTABLE, ...UNPRINTABLE.map((_, at) => 256 + at)].map((code) =>
  String.fromCodePoint(code),
);
export const BYTE_IDS = ALL_BYTES.map((byte) => BYTES.indexOf(byte));

const BYTE_LEVEL = {
  type: "ByteLevel",
  add_prefix_space: false,
  trim_offsets: false,
  use_regex: false,
};

export const spellBytes = (bytes: Uint8Array): string =>
  [...bytes].map((byte) => BYTE_TOKENS[BYTE_IDS[byte] ?? 0]).join("");

export interface AddedToken {
  id: number;
  content: string;
  special: boolean;
}

/** The content of a `tokenizer.json` that joins no bytes. It finds the `added` tokens just as they are written. */
export function describeTokenizer(tokens: readonly string[], added: readonly AddedToken[]): object {
  const asWritten = { single_word: false, lstrip: false, rstrip: false, normalized: false };
  return {
    version: "1.0",
    added_tokens: added.map((token) => ({ ...token, ...asWritten })),
    pre_tokenizer: BYTE_LEVEL,
    decoder: BYTE_LEVEL,
    model: { type: "BPE", vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges: [] },
  };
}
