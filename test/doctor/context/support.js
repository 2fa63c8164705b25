import { list, text, u32 } from "../../../src/puppet/gguf.ts";
import { atEnd } from "../../support/cli.js";
import { HERMES_LIKE } from "../../templates/invented.js";
import { headerOnly } from "../support.js";

export const trainedFor = (tokens, metadata = {}) =>
  headerOnly(HERMES_LIKE, { "llama.context_length": u32(tokens), ...metadata });

/** It joins "a" and "b" into one token. Two of its tokens read the same, as those that are no valid UTF-8 do. */
export const PAIRING_TOKENIZER = {
  "tokenizer.ggml.model": text("gpt2"),
  "tokenizer.ggml.pre": text("gpt-2"),
  "tokenizer.ggml.tokens": list(["<s>", "<|im_end|>", "a", "b", "ab", "Ġ", "Ċ", "�", "�"].map(text)),
  "tokenizer.ggml.merges": list([text("a b")]),
};

/** The program of this command line, and its settings, as the doctor reads them. */
export async function openCommand(engine, words, { options = {}, running } = {}) {
  const support = await engine.loadPrograms();
  const { location, front, args } = support.splitCommand(words);
  const program = await support.open({ engine, location, label: "server", options, running });
  atEnd(() => program.close());
  const settings = await program.readSettings({ front, args, templateFrom: async () => HERMES_LIKE });
  return { program, settings, findContext: (size) => program.findContext(settings, {}, size) };
}
