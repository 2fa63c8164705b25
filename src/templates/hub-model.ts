// Finds the GGUF file that llama-server's `-hf REPO:QUANT` means, and reads its header without downloading the rest.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { ConformError } from "../util/errors.js";
import { asArray, asObject, asString, tryParseJson } from "../util/json.js";
import { escapeRegExp } from "../util/text.js";
import { fetchFromHub, isModelId } from "./hub.js";
import { hubAddress, hubCacheFolder, hubHeaders, offlineVariable } from "./hub-settings.js";
import { type ModelHeader, readModelHeader, readRemoteModelHeader } from "./model-file.js";

const DEFAULT_QUANTS = ["Q4_K_M", "Q8_0"];
/** Projectors, drafts and importance matrices are GGUF files too. */
const NOT_THE_MODEL = /mmproj|imatrix|mtp-|eagle3-|dflash-|dspark-/;
const LATER_PART = /-(?!00001)\d{5}-of-\d{5}\.gguf$/;

export interface HubModel {
  /** `REPO` or `REPO:QUANT`. */
  name: string;
  /** A file of the repository, in place of a quant. */
  file?: string;
  token?: string;
}

function chooseFile(
  paths: string[],
  quant: string | undefined,
  file: string | undefined,
): string | undefined {
  if (file !== undefined) return paths.find((path) => path === file);
  const models = paths.filter(
    (path) => path.endsWith(".gguf") && !NOT_THE_MODEL.test(basename(path)) && !LATER_PART.test(path),
  );
  const matches = (quant ? [quant] : DEFAULT_QUANTS).flatMap((wanted) =>
    models.filter((path) => new RegExp(`${escapeRegExp(wanted)}[.-]`, "i").test(path)),
  );
  return matches[0] ?? (quant ? undefined : models[0]);
}

/** The copy that llama-server has downloaded is the one that it runs. */
function findCached(repository: string, choose: (paths: string[]) => string | undefined): string | undefined {
  const snapshots = join(hubCacheFolder(), `models--${repository.replace("/", "--")}`, "snapshots");
  for (const snapshot of existsSync(snapshots) ? readdirSync(snapshots) : []) {
    const found = choose(readdirSync(join(snapshots, snapshot), { recursive: true }).map(String));
    if (found !== undefined) return join(snapshots, snapshot, found);
  }
  return undefined;
}

async function listFiles(repository: string, token?: string): Promise<string[]> {
  const offline = offlineVariable();
  if (offline) throw new ConformError(`${repository} is not in the cache, and ${offline} is set`);
  const [status, text] = await fetchFromHub(`api/models/${repository}/tree/main?recursive=true`, token);
  if (status !== 200)
    throw new ConformError(
      `Hugging Face answered ${status} for ${repository}. Check the name, and set HF_TOKEN if it is gated or private`,
    );
  return asArray(tryParseJson(text)).map((entry) => asString(asObject(entry).path));
}

export async function readHubModelHeader({ name, file, token }: HubModel): Promise<ModelHeader> {
  const [repository = "", quant] = name.split(":");
  if (!isModelId(repository))
    throw new ConformError(`-hf takes USER/MODEL or USER/MODEL:QUANT, not "${name}"`);
  const choose = (paths: string[]) => chooseFile(paths, quant, file);
  const cached = findCached(repository, choose);
  if (cached !== undefined) return readModelHeader(cached);

  const paths = await listFiles(repository, token);
  const chosen = choose(paths);
  if (chosen === undefined) {
    const others = paths.filter((path) => path.endsWith(".gguf")).slice(0, 8);
    const has = others.length > 0 ? `It has ${others.join(", ")}` : "It has no GGUF file";
    throw new ConformError(`${repository} has no model for ${file ?? quant ?? "llama-server"}. ${has}`);
  }
  const path = chosen.split("/").map(encodeURIComponent).join("/");
  return readRemoteModelHeader(
    `${hubAddress()}/${repository}/resolve/main/${path}`,
    chosen,
    hubHeaders(token),
  );
}
