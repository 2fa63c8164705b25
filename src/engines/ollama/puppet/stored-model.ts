// One of the user's own models, read from Ollama's folder. No server is asked, and nothing there is written.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { ConformError, explaining } from "../../../util/errors.js";
import { asArray, asObject, asString, type Json, type JsonObject, parseJson } from "../../../util/json.js";
import { impliedParser } from "../parsers.js";
import type { ModelSetUp } from "./built-in.js";

/** Where the Linux service keeps its models. */
const SERVICE_FOLDER = "/usr/share/ollama/.ollama/models";
const NAME = /^(?:(?:([\w][\w.:-]*)\/)?(\w[\w.-]*)\/)?(\w[\w.-]*)(?::(\w[\w.-]*))?$/;
const LAYER_TYPE = "application/vnd.ollama.image.";

export interface StoredModel {
  setUp: ModelSetUp;
  /** Its GGUF file. */
  weights?: string;
  /** Its `num_ctx`, which wins over the server's setting. */
  contextSize?: number;
}

const readText = (file: string): string =>
  explaining(`cannot read ${file}`, () => readFileSync(file, "utf8"));
const readJson = (file: string): JsonObject =>
  asObject(explaining(`cannot read ${file}`, () => parseJson(readText(file))));

function findManifest(name: string, runningFile?: string): { folder: string; file: string } {
  const [, host = "registry.ollama.ai", space = "library", model, tag = "latest"] = NAME.exec(name) ?? [];
  if (!model) throw new ConformError(`--model ${name} is not the name of an Ollama model`);
  const named = runningFile === undefined ? process.env.OLLAMA_MODELS : dirname(dirname(runningFile));
  const folders = named ? [named] : [join(homedir(), ".ollama", "models"), SERVICE_FOLDER];
  const found = folders
    .map((folder) => ({ folder, file: join(folder, "manifests", host, space, model, tag) }))
    .find(({ file }) => existsSync(file));
  if (found) return found;
  throw new ConformError(
    `the model ${name} is not in ${folders.join(" or ")}. Spell it as ollama list does, or name its folder in OLLAMA_MODELS`,
  );
}

/** `runningFile` is its blob, as a running Ollama names it. That Ollama may have a folder of its own. */
export function readStoredModel(name: string, runningFile?: string): StoredModel {
  const { folder, file } = findManifest(name, runningFile);
  const manifest = readJson(file);
  const locate = (layer: Json | undefined): string => {
    const digest = asString(asObject(layer).digest);
    if (!/^sha256[:-]\p{AHex}{64}$/u.test(digest))
      throw new ConformError(`${file} is no manifest of a model`);
    return join(folder, "blobs", digest.replace(":", "-"));
  };
  const [weights, template, system, parameters] = ["model", "template", "system", "params"].map((type) => {
    const layer = asArray(manifest.layers).find((each) => asObject(each).mediaType === LAYER_TYPE + type);
    return layer === undefined ? undefined : locate(layer);
  });
  const { renderer, parser, model_family, remote_host } = readJson(locate(manifest.config));
  if (remote_host)
    throw new ConformError(`${name} runs on another host, so this Ollama does not parse its output`);
  const { stop, num_ctx } = parameters ? readJson(parameters) : ({} as JsonObject);
  return {
    weights,
    contextSize: typeof num_ctx === "number" ? num_ctx : undefined,
    setUp: {
      renderer: asString(renderer) || undefined,
      parser: asString(parser) || impliedParser(asString(model_family)),
      template: template && readText(template),
      system: system && readText(system),
      stop: parameters ? asArray(stop).map(asString) : undefined,
    },
  };
}
