// What llama-swap tells of its models. None of these requests names one, since that would load it.
import type { HttpClient } from "../../../util/http.js";
import { asArray, asObject, asString, type JsonObject } from "../../../util/json.js";
import { fetchObjects, listModelsOf } from "../../model-list.js";
import type { ServedModel, ServerReport } from "../../running.js";
import { llamaFlags } from "../flags.js";
import { splitSwapCommand } from "../server/deployment.js";

const TITLE = "llama-swap";
const STATES: Record<string, ServedModel["state"]> = { ready: "loaded", starting: "loading" };

function readStarted({ state, cmd, proxy }: JsonObject): Partial<ServedModel> {
  const reportedCommand = splitSwapCommand(asString(cmd));
  const port = llamaFlags.value(reportedCommand, "--port") ?? /:(\d+)\/?$/.exec(asString(proxy))?.[1];
  return {
    state: STATES[asString(state)] ?? "not-loaded",
    reportedCommand,
    innerPort: Number(port) || undefined,
  };
}

export async function inspectSwap(client: HttpClient): Promise<ServerReport | undefined> {
  const listed = await listModelsOf(client, TITLE);
  if (listed.length === 0) return undefined;
  const started = await fetchObjects(client, "/running", "running");
  const models = listed.map(({ id, meta }): ServedModel => {
    const { aliases, peerID } = asObject(asObject(meta).llamaswap);
    const own = started.find(({ model }) => model === id);
    return {
      id: asString(id),
      aliases: asArray(aliases).map(asString),
      isRemote: peerID !== undefined,
      ...(own ? readStarted(own) : { state: "not-loaded" }),
    };
  });
  return { title: TITLE, role: "swapper", state: "ready", models };
}
