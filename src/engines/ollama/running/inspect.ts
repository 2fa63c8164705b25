// What a running Ollama tells. Its variables are never taken for its context, since the app sets its own.
import { bodyText } from "../../../apis/body.js";
import { type HttpClient, jsonBody } from "../../../util/http.js";
import { asArray, asObject, asString, type JsonObject } from "../../../util/json.js";
import { type LocalProcess, programName } from "../../../util/processes/local-process.js";
import { asSize, fetchObjects, fetchState } from "../../model-list.js";
import type { RunningSupport, ServedModel } from "../../running.js";
import { fetchVersion } from "../version.js";

const TITLE = "Ollama";

export async function isOllama(client: HttpClient): Promise<boolean> {
  if ((await fetchVersion(client)) === undefined) return false;
  // Other servers have /api/version too, but do not greet so.
  const { response } = await client.get("/");
  return response?.status === 200 && bodyText(response) === "Ollama is running";
}

const canChat = ({ capabilities, details }: JsonObject): boolean =>
  Array.isArray(capabilities)
    ? capabilities.includes("completion")
    : !asString(asObject(details).family).endsWith("bert");

function toModel({ name, remote_host }: JsonObject, loaded: JsonObject[]): ServedModel {
  const id = asString(name);
  const aliases = id.endsWith(":latest") ? [id.replace(/:latest$/, "")] : [];
  if (remote_host) return { id, aliases, isRemote: true };
  const own = loaded.find((each) => each.name === id);
  return { id, aliases, state: own ? "loaded" : "not-loaded", contextSize: asSize(own?.context_length) };
}

/** The app is "Ollama" on macOS and "ollama app.exe" on Windows. The server that it starts is "ollama". */
const isApp = (found: LocalProcess): boolean =>
  programName(found) === "ollama app" || (found.executable ?? "").endsWith(".app/Contents/MacOS/Ollama");

export const runningOllama: RunningSupport = {
  usualPorts: [11434],

  async inspect(client) {
    if (!(await isOllama(client))) return undefined;
    const [stored, loaded] = await Promise.all([
      fetchObjects(client, "/api/tags", "models"),
      fetchObjects(client, "/api/ps", "models"),
    ]);
    const models = stored.filter(canChat).map((entry) => toModel(entry, loaded));
    return {
      title: TITLE,
      role: "server",
      state: await fetchState(client),
      version: await fetchVersion(client),
      models,
    };
  },

  async inspectModel(client, model) {
    if (model.isRemote) return model;
    const { modelfile, model_info, capabilities, parameters } =
      jsonBody(await client.post("/api/show", { model: model.id })) ?? {};
    const info = asObject(model_info);
    return {
      ...model,
      trainedContext: asSize(info[`${asString(info["general.architecture"])}.context_length`]),
      hasFixedContext: /^num_ctx\s/m.test(asString(parameters)) || undefined,
      modelFile: /^FROM (.*sha256-\p{AHex}{64})$/mu.exec(asString(modelfile))?.[1],
      supportsTools: capabilities === undefined ? undefined : asArray(capabilities).includes("tools"),
    };
  },

  findApp: (found) => (found?.parent && isApp(found.parent) ? TITLE : undefined),
  loadLocal: async () => (await import("./local.js")).localOllama,
};
