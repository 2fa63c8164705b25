// What the servers that are written in Python have in common: their address, and Hugging Face's folders of models.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { asObject, type JsonObject, tryParseJson } from "../util/json.js";
import { readTextFile } from "../util/text-file.js";
import type { UpstreamOptions } from "./engine.js";
import { decodeBytes, type ProcessLog } from "./process-log.js";
import { freeAddress, ServerProcess } from "./server-process.js";

/** Nothing is reported or downloaded. */
export const OFFLINE = { HF_HUB_OFFLINE: "1", HF_HUB_DISABLE_TELEMETRY: "1", DO_NOT_TRACK: "1" };

/** Its address is ours even if the command names one, since the last of two flags counts. */
export async function startOnFreePort(
  command: readonly string[],
  env: NodeJS.ProcessEnv,
  log?: ProcessLog,
): Promise<ServerProcess> {
  const url = await freeAddress();
  return new ServerProcess([...command, "--host", url.hostname, "--port", url.port], url, env, log);
}

/** Starts the user's own command line, and passes on the lines of its log that fit `complaint`. */
export async function launchForRecording(
  command: readonly string[],
  { signal, onComplaint }: UpstreamOptions,
  complaint: RegExp,
  log?: ProcessLog,
): Promise<ServerProcess> {
  const server = await startOnFreePort(command, process.env, log);
  server.log.on("line", (line) => complaint.test(line) && onComplaint(decodeBytes(line)));
  await server.ready(Infinity, signal);
  return server;
}

/** A hub's id looks like a path too, so a word is one only if the file is there. */
export function absoluteIn(folder: string | undefined, word: string): string {
  const isPath = folder !== undefined && word !== "" && existsSync(resolve(folder, word));
  return isPath ? resolve(folder, word) : word;
}

/** Empty if the folder lacks the file. */
export function readConfig(folder: string, name = "config.json"): JsonObject {
  const file = join(folder, name);
  return existsSync(file) ? asObject(tryParseJson(readTextFile(file))) : {};
}

/** A model that takes images too has its language model's settings apart. */
export function readTextConfig(folder: string): JsonObject {
  const config = readConfig(folder);
  return asObject(config.text_config ?? config);
}
