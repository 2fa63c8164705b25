// An API key that is no random text, but a word. Masking it everywhere is right only if texts have no other use for it.
import { anyOf } from "./text.js";

/** What manuals tell people to give a client whose server wants no key, alone or as in `sk-no-key-required`. */
const STAND_IN_WORD =
  /^(?:sk|api|key|no|not|none|null|empty|dummy|fake|placeholder|any|anything|needed|required|used|unused|ignored|your|here|x+|ollama|lm|studio|lmstudio|llama|cpp|llamacpp|vllm|sglang|o?mlx|litellm)$/i;
/** The APIs, schemas and our own sentences are full of these. */
const EVERYDAY_WORD =
  /^(?:.{1,3}|\d{1,5}|local|localhost|test|default|secret|token|password|server|client|model|template|agent|proxy|user|assistant|system|developer|tool|function|text|string|number|object|auto|true|false|stop|pass|fail|error|unknown|conform|openai|claude|codex|opencode|qwen|hermes|cline)$/i;

/** It protects nothing, so it is no secret. */
export const isStandInKey = (key: string): boolean =>
  key.split(/[-_. ]/).every((word) => STAND_IN_WORD.test(word));

export const isEverydayWord = (key: string): boolean => EVERYDAY_WORD.test(key);

/** A pattern for the texts where they are no part of a longer word, a path or a host's name. */
export const asOwnWord = (texts: readonly string[]): string =>
  String.raw`(?:(?<![\w/-]|\w\.)|(?<=\\[nrt]))(?:${anyOf(texts)})(?![\w/]|[.-]\w)`;

/**
 * For the error of a server that was sent this key, before it is judged: its words go into a fingerprint, and so into
 * baselines. A fingerprint leaves numbers out, so with zeros it is the same for every key.
 */
export function withoutKey(error: string, key = ""): string {
  if (key === "" || isStandInKey(key) || isEverydayWord(key)) return error;
  return error.replace(new RegExp(asOwnWord([key]), "g"), "0".repeat(key.length));
}
