// The files of a model on this machine, as mlx-lm finds and reads them.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isModelId, TOKENIZER_CONFIG } from "../../../templates/hub.js";
import { hubCacheFolder } from "../../../templates/hub-settings.js";
import { fromModelFolder } from "../../../templates/model-folder.js";
import { ConformError } from "../../../util/errors.js";
import { readTextFile } from "../../../util/text-file.js";
import { asSize, asText } from "../../model-list.js";
import { readConfig, readTextConfig } from "../../python-server.js";

/** `model` is a folder, or the id of a model that has been downloaded. */
export function findModelFolder(model: string): string | undefined {
  if (existsSync(model)) return resolve(model);
  if (!isModelId(model)) return undefined;
  const repository = join(hubCacheFolder(), `models--${model.replace("/", "--")}`);
  const reference = join(repository, "refs", "main");
  return existsSync(reference) ? join(repository, "snapshots", readTextFile(reference).trim()) : undefined;
}

export function readStoredTemplate(model: string): string | undefined {
  const folder = findModelFolder(model);
  return folder && fromModelFolder(folder);
}

/** The parser that the model names. Without one, mlx-lm guesses it from the template. */
export function readNamedParser(folder: string): string | undefined {
  const { tool_parser_type, chat_template_type } = readConfig(folder, TOKENIZER_CONFIG);
  if (chat_template_type || readConfig(folder).model_type === "muse_spark")
    throw new ConformError(
      `mlx-lm writes the prompt of ${folder} with code of its own, which the puppet cannot follow`,
    );
  return asText(tool_parser_type);
}

export const readTrainedContext = (folder: string): number | undefined =>
  asSize(readTextConfig(folder).max_position_embeddings);
