// The header of the user's own GGUF file.
import { statSync } from "node:fs";
import { ConformError, describeError, explaining } from "../util/errors.js";
import { asArray, asObject, asString, type JsonObject } from "../util/json.js";

/** GGUF's token types. Which one a marker has changes what the server does with it. */
export enum TokenType {
  Normal = 1,
  Unknown = 2,
  Control = 3,
  UserDefined = 4,
  Byte = 6,
}

export interface ModelHeader {
  /** The file or the hub's model that it was read from. */
  name?: string;
  template: string;
  bos?: string;
  eos?: string;
  /** Of the tokens that can spell a marker. */
  types: ReadonlyMap<string, TokenType>;
  /** Its control and user-defined tokens. */
  special: string[];
  /** Its `tokenizer.ggml` fields, if they name a tokenizer. */
  tokenizer?: JsonObject;
  /** The context that it was trained for, in tokens. */
  contextLength?: number;
  /** The Hugging Face model that it was made from. */
  source?: string;
}

const SOURCE_KEYS = ["general.source.repo_url", "general.base_model.0.repo_url", "general.repo_url"];

async function readGguf(location: string, name: string, fetchRange?: typeof fetch) {
  const { gguf } = await import("@huggingface/gguf");
  return gguf(location, { allowLocalFile: !fetchRange, fetch: fetchRange }).catch((error) => {
    if (error instanceof ConformError) throw error;
    throw new ConformError(`cannot read ${name} as a GGUF file: ${describeError(error)}`);
  });
}

/** Reads the header alone, however large the model. */
export async function readModelHeader(path: string): Promise<ModelHeader> {
  const stats = explaining(`cannot read ${path}`, () => statSync(path));
  if (!stats.isFile()) throw new ConformError(`cannot read ${path}: it is not a file`);
  const { metadata, tensorInfoByteRange } = await readGguf(path, path);
  // The reader takes what lies past the end of a file for zeros.
  if (tensorInfoByteRange[0] > stats.size)
    throw new ConformError(`${path} is cut off inside its header. Download it again`);
  return toHeader(asObject(metadata), path);
}

export async function readRemoteModelHeader(
  url: string,
  name: string,
  fetchRange: typeof fetch,
): Promise<ModelHeader> {
  return toHeader(asObject((await readGguf(url, name, fetchRange)).metadata), name);
}

function toHeader(values: JsonObject, path: string): ModelHeader {
  const tokens = asArray(values["tokenizer.ggml.tokens"]).map(asString);
  if (tokens.length === 0)
    throw new ConformError(`${path} has no vocabulary. Of a model in several files, name the first`);
  const kinds = asArray(values["tokenizer.ggml.token_type"]);
  const usable = [TokenType.Normal, TokenType.Control, TokenType.UserDefined];
  const typed = tokens
    .map((text, id): [string, TokenType] => [text, Number(kinds[id] ?? TokenType.Normal)])
    .filter(([, type]) => usable.includes(type));
  const tokenizerFields = Object.entries(values).filter(([key]) => key.startsWith("tokenizer.ggml."));
  return {
    name: path,
    template: asString(values["tokenizer.chat_template.tool_use"] ?? values["tokenizer.chat_template"]),
    bos: tokens[Number(values["tokenizer.ggml.bos_token_id"])],
    eos: tokens[Number(values["tokenizer.ggml.eos_token_id"])],
    types: new Map(typed),
    special: typed.filter(([, type]) => type !== TokenType.Normal).map(([text]) => text),
    tokenizer: values["tokenizer.ggml.model"] === undefined ? undefined : Object.fromEntries(tokenizerFields),
    contextLength: Number(values[`${values["general.architecture"]}.context_length`]) || undefined,
    source: SOURCE_KEYS.map(
      (key) => /huggingface\.co\/(\w[\w.-]*\/\w[\w.-]*)/.exec(asString(values[key]))?.[1],
    ).find(Boolean),
  };
}
