// Wherever a user may have a chat template: the project ships none.
import { existsSync, statSync } from "node:fs";
import { extname } from "node:path";
import { readTemplateFile } from "../../cases/templates.js";
import { keyHeaders, LlamaClient } from "../../llama/client.js";
import { serverUrl } from "../../llama/http.js";
import { templateInProps } from "../../llama/props.js";
import { ConformError } from "../../model/errors.js";
import { isRecordingFile } from "../../recorder/recording/reader.js";
import { findInputs, readExchanges } from "../inputs.js";
import { hubTemplate, isModelId } from "./hub.js";
import { readModelHeader } from "./model-file.js";

async function fromServer(address: string, key?: string): Promise<string | undefined> {
  const client = new LlamaClient(serverUrl(address), { headers: keyHeaders(key) });
  await client.reach();
  const props = await client.props();
  if (!props)
    throw new ConformError(`${address} does not answer /props. If it has a key, put it in CONFORM_API_KEY`);
  return templateInProps(props, true);
}

/** The last template that the recording saw. */
async function fromRecording(path: string): Promise<string | undefined> {
  let template: string | undefined;
  for await (const [{ server }] of readExchanges(findInputs([path]).recordings, () => {}))
    template = templateInProps(server?.props, true) ?? template;
  return template;
}

function read(source: string, key?: string): Promise<string | undefined> | string {
  if (existsSync(source)) {
    if (statSync(source).isDirectory() || isRecordingFile(source)) return fromRecording(source);
    return extname(source).toLowerCase() === ".gguf"
      ? readModelHeader(source).then(({ template }) => template)
      : readTemplateFile(source);
  }
  if (/^https?:\/\/|^[\w.-]+:\d+/i.test(source)) return fromServer(source, key);
  if (isModelId(source) && !/\.(?:gguf|jinja|jsonl)$/i.test(source)) return hubTemplate(source);
  throw new ConformError(`${source} is no file, no server's URL and no Hugging Face model id`);
}

/** `source` is a template file, a GGUF file, a recording, a server's URL or a Hugging Face model id. */
export async function templateFrom(source: string, key?: string): Promise<string> {
  const template = await read(source, key);
  if (!template) throw new ConformError(`${source} holds no chat template`);
  return template;
}
