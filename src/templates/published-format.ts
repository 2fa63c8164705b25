// The format that a model's publisher declares beside its template.
import { existsSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Warn } from "../core/options.js";
import type { Registry } from "../formats/registry.js";
import { formatOfResponseTemplate } from "../formats/response-template.js";
import { asObject, isObject, tryParseJson } from "../util/json.js";
import { readTextFile } from "../util/text-file.js";
import { hubTokenizerConfig, isModelId, TOKENIZER_CONFIG } from "./hub.js";

async function readTokenizerConfig(source: string): Promise<string | undefined> {
  if (!existsSync(source)) return isModelId(source) ? hubTokenizerConfig(source) : undefined;
  const folder = statSync(source).isDirectory() ? source : dirname(source);
  const file = extname(source).toLowerCase() === ".json" ? source : join(folder, TOKENIZER_CONFIG);
  return existsSync(file) ? readTextFile(file) : undefined;
}

/** The registry with the publisher's `response_template` as one more candidate. It is looked for only where no known format fits. */
export async function withPublishedFormat(
  formats: Registry,
  template: string,
  source: string,
  warn: Warn,
): Promise<Registry> {
  const { format } = formats.readTemplate(template);
  if (format && !format.derived) return formats;
  const { response_template: declared } = asObject(tryParseJson((await readTokenizerConfig(source)) ?? ""));
  if (!isObject(declared)) return formats;
  const published = formatOfResponseTemplate(declared);
  if (published) return formats.with([published]);
  warn(
    `the response_template of ${source} was left aside, since its calls are declared in a way that conform cannot read`,
  );
  return formats;
}
