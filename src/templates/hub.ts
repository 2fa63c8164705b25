// Fetches a model's chat template from Hugging Face, once, into a cache.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ConformError, describeError, explaining } from "../util/errors.js";
import { asArray, asObject, asString, tryParseJson } from "../util/json.js";
import { readTextFile } from "../util/text-file.js";
import { describeRefusal, isDenied } from "./hub-refusal.js";
import { cacheHome, hubAddress, hubHeaders, offlineVariable } from "./hub-settings.js";

const TIMEOUT_MS = 30_000;
export const TOKENIZER_CONFIG = "tokenizer_config.json";

export const isModelId = (text: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(text);

/** The hub answered, and the answer was no. */
export class TemplateRefused extends ConformError {}

export function templateInConfig(text: string): string {
  const { chat_template: entry } = asObject(tryParseJson(text));
  const named = (name: string) =>
    asArray(entry)
      .map(asObject)
      .find((each) => each.name === name)?.template;
  return asString(named("tool_use") ?? named("default") ?? entry);
}

/** Where publishers put it, the one for tool use first. */
export const TEMPLATE_FILES: [name: string, read: (text: string) => string][] = [
  ["additional_chat_templates/tool_use.jinja", String],
  ["chat_template.jinja", String],
  [TOKENIZER_CONFIG, templateInConfig],
  ["chat_template.json", templateInConfig],
];

export interface HubAnswer extends Pick<Response, "status" | "headers"> {
  text: string;
}

export function fetchFromHub(path: string, token?: string): Promise<HubAnswer> {
  return fetch(`${hubAddress()}/${path}`, {
    headers: hubHeaders(token),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
    .then(async (response) => ({
      status: response.status,
      headers: response.headers,
      text: await response.text(),
    }))
    .catch((error) => {
      throw new ConformError(
        `Hugging Face cannot be reached (${describeError(error.cause ?? error)}). Are you offline?`,
      );
    });
}

const fetchFile = (model: string, name: string) => fetchFromHub(`${model}/resolve/main/${name}`);

/** Undefined where it cannot be had. A run can do without it. */
export async function hubTokenizerConfig(model: string): Promise<string | undefined> {
  if (offlineVariable()) return undefined;
  const answer = await fetchFile(model, TOKENIZER_CONFIG).catch(() => undefined);
  return answer?.status === 200 ? answer.text : undefined;
}

/** The template as it is published now, whatever the cache holds. */
export async function downloadTemplate(model: string): Promise<string> {
  const offline = offlineVariable();
  if (offline) throw new ConformError(`${model} is not in the cache, and ${offline} is set`);
  let denial: HubAnswer | undefined;
  for (const [name, read] of TEMPLATE_FILES) {
    const answer = await fetchFile(model, name);
    const { status, text } = answer;
    if (status === 200 && read(text)) return read(text);
    if (isDenied(status)) denial = answer;
    else if (status !== 200 && status !== 404) throw new ConformError(describeRefusal(model, answer));
  }
  throw new TemplateRefused(
    denial ? describeRefusal(model, denial) : `${model} has no chat template on Hugging Face`,
  );
}

const cachePath = (model: string): string => join(cacheHome(), "conform", "templates", `${model}.jinja`);

export const cachedHubTemplate = (model: string): string | undefined =>
  existsSync(cachePath(model)) ? readTextFile(cachePath(model)) : undefined;

export async function hubTemplate(model: string): Promise<string> {
  const cached = cachedHubTemplate(model);
  if (cached !== undefined) return cached;
  const path = cachePath(model);
  const template = await downloadTemplate(model);
  explaining(`cannot write ${path}`, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, template);
    renameSync(`${path}.${process.pid}`, path);
  });
  return template;
}
