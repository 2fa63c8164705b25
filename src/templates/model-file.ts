// The header of the user's own GGUF file.
import { statSync } from "node:fs";
import { ConformError, describeError, explaining } from "../util/errors.js";
import { asArray, asObject, asString } from "../util/json.js";

/** GGUF's token types. Which one a marker has changes what the server does with it. */
export enum TokenType {
  Normal = 1,
  Unknown = 2,
  Control = 3,
  UserDefined = 4,
  Byte = 6,
}

export interface ModelHeader {
  template: string;
  bos?: string;
  eos?: string;
  /** Of the tokens that can spell a marker. */
  types: ReadonlyMap<string, TokenType>;
  /** Its control and user-defined tokens. */
  special: string[];
}

/** Reads the header alone, however large the model. */
export async function readModelHeader(path: string): Promise<ModelHeader> {
  const stats = explaining(`cannot read ${path}`, () => statSync(path));
  if (!stats.isFile()) throw new ConformError(`cannot read ${path}: it is not a file`);
  const { gguf } = await import("@huggingface/gguf");
  const { metadata, tensorInfoByteRange } = await gguf(path, { allowLocalFile: true }).catch((error) => {
    throw new ConformError(`cannot read ${path} as a GGUF file: ${describeError(error)}`);
  });
  // The reader takes what lies past the end of a file for zeros.
  if (tensorInfoByteRange[0] > stats.size)
    throw new ConformError(`${path} is cut off inside its header. Download it again`);
  const values = asObject(metadata);
  const tokens = asArray(values["tokenizer.ggml.tokens"]).map(asString);
  if (tokens.length === 0)
    throw new ConformError(`${path} has no vocabulary. Of a model in several files, name the first`);
  const kinds = asArray(values["tokenizer.ggml.token_type"]);
  const usable = [TokenType.Normal, TokenType.Control, TokenType.UserDefined];
  const typed = tokens
    .map((text, id): [string, TokenType] => [text, Number(kinds[id] ?? TokenType.Normal)])
    .filter(([, type]) => usable.includes(type));
  return {
    template: asString(values["tokenizer.chat_template.tool_use"] ?? values["tokenizer.chat_template"]),
    bos: tokens[Number(values["tokenizer.ggml.bos_token_id"])],
    eos: tokens[Number(values["tokenizer.ggml.eos_token_id"])],
    types: new Map(typed),
    special: typed.filter(([, type]) => type !== TokenType.Normal).map(([text]) => text),
  };
}
