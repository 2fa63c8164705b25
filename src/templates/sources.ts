// Wherever a user may have a chat template: the project ships none.

import { existsSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { detectEngine, identifyEngine } from "../engines/registry.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { isRecordingFile } from "../traffic/recording/file.js";
import { ConformError } from "../util/errors.js";
import { HttpClient, keyHeaders, serverUrl } from "../util/http.js";
import { readTextFile } from "../util/text-file.js";
import { isServerAddress, readTemplateFile } from "./files.js";
import { hubTemplate, isModelId, TEMPLATE_FILES, TOKENIZER_CONFIG, templateInConfig } from "./hub.js";
import { readModelHeader } from "./model-file.js";
import { fromModelFolder } from "./model-folder.js";

async function fromServer(address: string, key?: string): Promise<string | undefined> {
  const client = new HttpClient(serverUrl(address), { headers: keyHeaders(key) });
  await client.reach();
  const { engine, certain } = await detectEngine(client);
  const facts = await engine.fetchFacts?.(client);
  if (facts) return engine.describe(facts, { withTools: true }).template;
  const hint = certain
    ? "Give the template's file, or the model's"
    : "If it has a key, put it in CONFORM_API_KEY";
  throw new ConformError(`${address} does not show its template. ${hint}`);
}

/** The last template that the recording saw. */
async function fromRecording(path: string): Promise<string | undefined> {
  let template: string | undefined;
  for await (const [exchange] of readExchanges(findInputs([path]).recordings, () => {}))
    template = identifyEngine(exchange).describe(exchange.server, { withTools: true }).template ?? template;
  return template;
}

const isModelFolder = (path: string): boolean =>
  TEMPLATE_FILES.some(([name]) => existsSync(join(path, name)));

const fromConfig = (path: string): string | undefined =>
  basename(path) === TOKENIZER_CONFIG ? fromModelFolder(dirname(path)) : templateInConfig(readTextFile(path));

async function read(source: string, key?: string): Promise<string | undefined> {
  if (existsSync(source)) {
    if (isModelFolder(source)) return fromModelFolder(source);
    if (statSync(source).isDirectory() || isRecordingFile(source)) return fromRecording(source);
    const extension = extname(source).toLowerCase();
    if (extension === ".json") return fromConfig(source);
    return extension === ".gguf"
      ? readModelHeader(source).then(({ template }) => template)
      : readTemplateFile(source);
  }
  if (isServerAddress(source)) return fromServer(source, key);
  if (isModelId(source) && !/\.(?:gguf|jinja|jsonl)$/i.test(source)) return hubTemplate(source);
  throw new ConformError(`${source} is no file, no server's URL and no Hugging Face model id`);
}

/** `source` is a template file, a model's folder, a tokenizer_config.json, a GGUF file, a recording, a server's URL or a Hugging Face model id. */
export async function templateFrom(source: string, key?: string): Promise<string> {
  const template = await read(source, key);
  if (!template) throw new ConformError(`${source} holds no chat template`);
  return template;
}
