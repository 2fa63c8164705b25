// What answers at an address: one llama-server, a router of several, llama-swap, or something else.

import { basename } from "node:path";
import { jsonBody } from "../../../util/http.js";
import { asArray, asObject, asString, type JsonObject } from "../../../util/json.js";
import { splitWindowsLine } from "../../../util/processes/windows.js";
import { wordsOfShellLine } from "../../../util/text.js";
import { fetchObjects, listModels, listModelsOf, readState } from "../../model-list.js";
import { llamaFlags, parsingFlags } from "../flags.js";
import { isProps, type LlamaClient } from "./client.js";

export type Deployment =
  | { kind: "single"; props: JsonObject }
  | { kind: "router" | "llama-swap" }
  /** It refuses the key, or is down or busy. What it is remains open. */
  | { kind: "locked" | "unavailable" }
  /** Known not to be llama-server. */
  | { kind: "other" };

const isTemporary = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** None of these calls names a model, which llama-swap would load, or is /health, at which LiteLLM runs all of its own. */
export async function detectDeployment(client: LlamaClient): Promise<Deployment> {
  const answer = await client.get("/props?autoload=false");
  const props = jsonBody(answer);
  if (props && isProps(props))
    return props.role === "router" ? { kind: "router" } : { kind: "single", props };
  if (!answer.response || answer.ending !== "complete") return { kind: "unavailable" };
  if (readState(answer) === "key-refused") return { kind: "locked" };
  if ((await listModelsOf(client, "llama-swap")).length > 0) return { kind: "llama-swap" };
  return { kind: isTemporary(answer.response.status) ? "unavailable" : "other" };
}

/** The properties of a model that is loaded. Asking llama-swap about any other would load it. */
export async function fetchLoadedProps(client: LlamaClient, model?: string): Promise<JsonObject | undefined> {
  const deployment = await detectDeployment(client);
  if (deployment.kind === "single") return deployment.props;
  if (deployment.kind === "router") return client.props(model);
  if (deployment.kind !== "llama-swap" || !model) return undefined;
  const id = (await swapAliases(client)).get(model) ?? model;
  const isReady = (await swapModels(client)).some((running) => running.ready && running.id === id);
  return isReady ? client.swapped(id).props() : undefined;
}

/** The parsing flags with which a router starts this model. */
export async function routerArgs(client: LlamaClient, model: string): Promise<string[] | undefined> {
  const entry = (await listModels(client)).find(({ id, aliases }) =>
    [id, ...asArray(aliases)].includes(model),
  );
  const { args } = asObject(entry?.status);
  return Array.isArray(args) ? parsingFlags(args.map(String)) : undefined;
}

/** Whether a router hands this file on to its children as --log-file, so that they overwrite one another. */
export async function childrenShareLog(client: LlamaClient, file: string): Promise<boolean> {
  const files = (await listModels(client)).map(({ status }) =>
    llamaFlags.value(asArray(asObject(status).args).map(String), "--log-file"),
  );
  return files.some((each) => each !== undefined && basename(each) === basename(file));
}

export interface SwapModel {
  id: string;
  ready: boolean;
  /** Its parsing flags. The rest of its command may hold a key. */
  args: string[];
}

/** llama-swap reads a command by the rules of its own system, which need not be ours. */
export const isForWindows = (command: string): boolean =>
  /(?:^|[\s"=])[A-Z]:[\\/]|\.exe\b|[\w.}]\\[\w.-]+\.(?:gguf|jinja)\b/i.test(command);

/** The words of a `cmd` in llama-swap's configuration, which may have quotes and comment lines. */
export function splitSwapCommand(command: string): string[] {
  const line = command.replace(/^\s*#.*|\\$/gm, "");
  return isForWindows(line) ? splitWindowsLine(line) : wordsOfShellLine(line);
}

/** The models that llama-swap has started. */
export async function swapModels(client: LlamaClient): Promise<SwapModel[]> {
  return (await fetchObjects(client, "/running", "running")).map(({ model, state, cmd }) => ({
    id: asString(model),
    ready: state === "ready",
    args: parsingFlags(splitSwapCommand(asString(cmd))),
  }));
}

/** llama-swap's model ids, by alias. */
export async function swapAliases(client: LlamaClient): Promise<Map<string, string>> {
  return new Map(
    (await listModels(client)).flatMap(({ id, meta }) =>
      asArray(asObject(asObject(meta).llamaswap).aliases).map((alias) => [asString(alias), asString(id)]),
    ),
  );
}
