// Finds the GGUF file that llama-server's `-hf REPO:QUANT` means, and reads its header without downloading the rest.
import { existsSync, readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { ConformError } from "../util/errors.js";
import { asArray, asObject, asString, tryParseJson } from "../util/json.js";
import { escapeRegExp } from "../util/text.js";
import { readTextFile } from "../util/text-file.js";
import { findInFlatCache, flatName } from "./flat-cache.js";
import { fetchFromHub, isModelId } from "./hub.js";
import { describeRefusal } from "./hub-refusal.js";
import { hubAddress, hubCacheFolder, hubHeaders, offlineVariable } from "./hub-settings.js";
import { type ModelHeader, readModelHeader, readRemoteModelHeader } from "./model-file.js";

const DEFAULT_QUANTS = ["Q4_K_M", "Q8_0"];
/** Projectors, drafts and importance matrices are GGUF files too. */
const NOT_THE_MODEL = /mmproj|imatrix|mtp-|eagle3-|dflash-|dspark-/;
const LATER_PART = /-(?!00001)\d{5}-of-\d{5}\.gguf$/;
const NEXT_PAGE = /<[^?>]*(\?[^>]*)>;\s*rel="?next/;
const MOST_PAGES = 100;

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
  // F16 stands in BF16 too, so a whole word comes first.
  const patterns = (quant ? [quant] : DEFAULT_QUANTS).flatMap((wanted) =>
    ["(?<![a-z\\d])", ""].map((before) => new RegExp(`${before}${escapeRegExp(wanted)}[.-]`, "i")),
  );
  const matches = patterns.flatMap((pattern) => models.filter((path) => pattern.test(path)));
  return matches[0] ?? (quant ? undefined : models[0]);
}

/** Older snapshots stay in the cache. The one in use is that of `main`, or else of another branch. */
function findSnapshot(repository: string): string | undefined {
  const folder = join(hubCacheFolder(), `models--${repository.replace("/", "--")}`);
  const refs = join(folder, "refs");
  const branches = existsSync(refs)
    ? readdirSync(refs, { withFileTypes: true }).filter((entry) => entry.isFile())
    : [];
  const branch = branches.find(({ name }) => name === "main") ?? branches[0];
  const commit = branch && readTextFile(join(refs, branch.name)).trim();
  const snapshot = commit ? join(folder, "snapshots", commit) : undefined;
  return snapshot !== undefined && existsSync(snapshot) ? snapshot : undefined;
}

/** The copy that llama-server has downloaded is the one that it runs. */
function findCached(repository: string, choose: (paths: string[]) => string | undefined): string | undefined {
  const snapshot = findSnapshot(repository);
  const found =
    snapshot &&
    choose(readdirSync(snapshot, { recursive: true }).map((path) => String(path).replaceAll(sep, "/")));
  return snapshot && found ? join(snapshot, found) : undefined;
}

async function listFiles(repository: string, token?: string): Promise<string[]> {
  const offline = offlineVariable();
  if (offline) throw new ConformError(`${repository} is not in the cache, and ${offline} is set`);
  const paths: string[] = [];
  let query: string | undefined = "?recursive=true";
  for (let page = 0; query !== undefined; page++) {
    if (page === MOST_PAGES)
      throw new ConformError(`${repository} lists too many files. Name its file with -hff`);
    const answer = await fetchFromHub(`api/models/${repository}/tree/main${query}`, token);
    if (answer.status !== 200) throw new ConformError(describeRefusal(repository, answer, token));
    paths.push(...asArray(tryParseJson(answer.text)).map((entry) => asString(asObject(entry).path)));
    // Only the query of the link is taken, so that the token goes to no other host.
    query = NEXT_PAGE.exec(answer.headers.get("link") ?? "")?.[1];
  }
  return paths;
}

/** A gated model lists its files for anyone, and refuses them only when they are asked for. */
const fetchingFrom =
  (repository: string, token?: string): typeof fetch =>
  async (url, init) => {
    const response = await fetch(url, { ...init, headers: { ...init?.headers, ...hubHeaders(token) } });
    if (response.ok) return response;
    await response.body?.cancel();
    throw new ConformError(describeRefusal(repository, response, token));
  };

export async function readHubModelHeader({ name, file, token }: HubModel): Promise<ModelHeader> {
  const [repository = "", quant] = name.split(":");
  if (!isModelId(repository))
    throw new ConformError(`-hf takes USER/MODEL or USER/MODEL:QUANT, not "${name}"`);
  const choose = (paths: string[]) => chooseFile(paths, quant, file);
  const cached =
    findCached(repository, choose) ??
    findInFlatCache(repository, (names) => chooseFile(names, quant, file && flatName(file)));
  if (cached !== undefined) return readModelHeader(cached);

  const paths = file === undefined ? await listFiles(repository, token) : [file];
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
    fetchingFrom(repository, token),
  );
}
