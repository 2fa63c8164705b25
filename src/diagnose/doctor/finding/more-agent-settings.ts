// Where Qwen Code, Hermes Agent and Cline keep their providers.
import { homedir } from "node:os";
import { join } from "node:path";
import { asArray, asObject, asString, type JsonObject } from "../../../util/json.js";
import { type AgentSettings, merged, text, variable } from "./settings-values.js";

/** The value with each `$NAME` or `${NAME}` filled in. */
const expand = (value: unknown, variables: JsonObject): string =>
  asString(value).replace(
    /\$(?:\{(\w+)\}|(\w+))/g,
    (whole, braced, bare) => text(variables[braced ?? bare]) ?? whole,
  );

export const qwenCode: AgentSettings = {
  program: "qwen",
  listProviders(read) {
    const folder = variable("QWEN_HOME") ?? join(homedir(), ".qwen");
    const files = read(join(folder, "settings.json"), ".qwen/settings.json");
    const own = read(join(folder, ".env"), ".qwen/.env");
    // Many programs read OPENAI_BASE_URL, so that alone is no sign of this one.
    if (files.length + own.length === 0) return [];
    const variables = merged([...files.map(({ env }) => env), ...own, { ...process.env }]);
    const chosen = text(variables.OPENAI_MODEL) ?? text(merged(files.map(({ model }) => model)).name);
    const listed = Object.values(merged(files.map(({ modelProviders }) => modelProviders)))
      .flatMap((models) => asArray(models).map(asObject))
      .map(({ id, baseUrl, envKey }) => ({
        address: expand(baseUrl, variables),
        key: text(variables[asString(envKey)]),
        model: id === chosen ? chosen : undefined,
      }));
    const isListed = listed.some(({ model }) => model !== undefined);
    const byVariables = {
      address: asString(variables.OPENAI_BASE_URL),
      key: text(variables.OPENAI_API_KEY),
      model: chosen,
    };
    return isListed ? listed : [...listed, byVariables];
  },
};

function findHermesFolder(): string {
  const appData = process.platform === "win32" ? variable("LOCALAPPDATA") : undefined;
  return variable("HERMES_HOME") ?? (appData ? join(appData, "hermes") : join(homedir(), ".hermes"));
}

export const hermes: AgentSettings = {
  program: "hermes",
  listProviders(read) {
    const folder = findHermesFolder();
    const { model, providers, custom_providers } = merged(read(join(folder, "config.yaml")));
    const variables = merged([{ ...process.env }, ...read(join(folder, ".env"))]);
    const entries = [model, ...Object.values(asObject(providers)), ...asArray(custom_providers)];
    return entries.map(asObject).map((entry) => ({
      address: expand(entry.base_url ?? entry.url ?? entry.api, variables),
      key: text(expand(entry.api_key, variables)) ?? text(variables[asString(entry.key_env)]),
      model: text(entry.default),
    }));
  },
};

export const cline: AgentSettings = {
  program: "cline",
  listProviders(read) {
    const data =
      variable("CLINE_DATA_DIR") ?? join(variable("CLINE_DIR") ?? join(homedir(), ".cline"), "data");
    const file = variable("CLINE_PROVIDER_SETTINGS_PATH") ?? join(data, "settings", "providers.json");
    const { providers, lastUsedProvider } = merged(read(file));
    return Object.entries(asObject(providers)).map(([name, provider]) => {
      const { baseUrl, apiKey, model } = asObject(asObject(provider).settings);
      return {
        address: asString(baseUrl),
        key: text(apiKey),
        model: name === lastUsedProvider ? text(model) : undefined,
      };
    });
  },
};
