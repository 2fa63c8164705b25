// The user's tools, from whichever file has them.
import { existsSync, statSync } from "node:fs";
import { z } from "zod";
import { decodeRequest } from "../apis/body.js";
import { readTool, type Tool } from "../core/request.js";
import { isTrafficFile } from "../traffic/importers/traffic-files.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { asArray, asObject, isObject, type Json } from "../util/json.js";
import { readTextFile } from "../util/text-file.js";
import { parseData } from "./data-file.js";

/** A namespace stands for its tools. A tool that the API itself defines has no schema, and is left out. */
function listFunctions(definitions: Json[]): Json[] {
  return definitions.flatMap((definition) => {
    const { type = "function", tools } = asObject(definition);
    if (type === "namespace") return asArray(tools);
    return type === "function" || type === "custom" ? [definition] : [];
  });
}

/** A list of tools, bare or inside a request, a case, an MCP `tools/list` result, or its JSON-RPC reply. */
function findToolList(file: unknown): unknown {
  const list = isObject(file) ? asObject(file.result ?? file.request ?? file.body ?? file).tools : file;
  return Array.isArray(list) ? listFunctions(list) : list;
}

const namedTool = z
  .unknown()
  .transform(readTool)
  .refine(({ name }) => name !== "", "a tool needs a name");

const toolList = z.preprocess(
  findToolList,
  z.array(namedTool, 'expected a list of tools, or an object with "tools"'),
);

async function readRecordedTools(path: string, warn: (message: string) => void): Promise<Tool[]> {
  const byName = new Map<string, Tool>();
  for await (const [{ request }] of readExchanges(findInputs([path]).recordings, warn))
    for (const tool of listFunctions(asArray(decodeRequest(request)?.tools)).map(readTool))
      if (tool.name) byName.set(tool.name, tool);
  return [...byName.values()];
}

export async function loadTools(path: string, warn: (message: string) => void): Promise<Tool[]> {
  const isTraffic = existsSync(path) && (statSync(path).isDirectory() || isTrafficFile(path));
  return isTraffic ? readRecordedTools(path, warn) : parseData(readTextFile(path), path, toolList);
}
