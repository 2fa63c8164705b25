// The two settings of LiteLLM's config that break tool calls most often.
import { resolve } from "node:path";
import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import type { Finding } from "../../core/result.js";
import { HttpClient, keyHeaders } from "../../util/http.js";
import { asObject, asString } from "../../util/json.js";
import { findListeners } from "../../util/processes/listeners.js";
import { isThisMachine } from "../../util/this-machine.js";
import { FlagSyntax } from "../flags.js";
import { fetchObjects } from "../model-list.js";
import type { PlaceSupport } from "../places.js";
import type { ChosenServer } from "../running.js";

/** This provider writes the tools into a prompt of its own, and uses none of Ollama's parsers. */
const PROMPTING_PROVIDER = "ollama/";
const CHAT_PROVIDER = "ollama_chat/";
const REFUSED_PARAMETER = /UnsupportedParamsError|does not support parameters/;

const PATIENCE_MS = 10_000;

const liteLlmFlags = new FlagSyntax({ aliases: { "-c": "--config" } });

export interface ConfigEdit {
  usesChat: boolean;
  dropsParameters: boolean;
}

interface Replacement {
  at: number;
  length: number;
  text: string;
}

function listReplacements(
  text: string,
  params: unknown,
  { usesChat, dropsParameters }: ConfigEdit,
): Replacement[] {
  if (!isMap(params) || !params.range) return [];
  const replacements: Replacement[] = [];
  const model = params.get("model", true);
  if (usesChat && isScalar(model) && model.range && String(model.value).startsWith(PROMPTING_PROVIDER))
    replacements.push({
      at: text.indexOf(PROMPTING_PROVIDER, model.range[0]),
      length: PROMPTING_PROVIDER.length,
      text: CHAT_PROVIDER,
    });
  if (!dropsParameters) return replacements;
  const dropping = params.get("drop_params", true);
  const [start] = params.range;
  const lineStart = text.lastIndexOf("\n", start) + 1;
  const nextLine = (text.includes("\r\n") ? "\r\n" : "\n") + " ".repeat(start - lineStart);
  if (dropping?.range)
    replacements.push({ at: dropping.range[0], length: dropping.range[1] - dropping.range[0], text: "true" });
  else if (params.flow) replacements.push({ at: start + 1, length: 0, text: "drop_params: true, " });
  else replacements.push({ at: start, length: 0, text: `drop_params: true${nextLine}` });
  return replacements;
}

/** All else stays as the user wrote it. Undefined unless the file itself lists the model. */
export function editConfig(text: string, name: string, edit: ConfigEdit): string | undefined {
  const list = parseDocument(text).get("model_list");
  const entries = isSeq(list) ? list.items.filter(isMap) : [];
  const replacements = entries
    .filter((entry) => entry.get("model_name") === name)
    .flatMap((entry) => listReplacements(text, entry.get("litellm_params"), edit))
    .sort((one, other) => other.at - one.at);
  const edited = replacements.reduce(
    (all, { at, length, text }) => all.slice(0, at) + text + all.slice(at + length),
    text,
  );
  return replacements.length > 0 && parseDocument(edited).errors.length === 0 ? edited : undefined;
}

async function findConfigFile(url: URL): Promise<string | undefined> {
  const listeners = isThisMachine(url) ? await findListeners(url) : [];
  const files = listeners.flatMap(({ words, folder, container }) => {
    const file = liteLlmFlags.value(words, "--config");
    return file === undefined || folder === undefined || container ? [] : resolve(folder, file);
  });
  return files[0];
}

async function findEdit(
  findings: readonly Finding[],
  { server, model, key }: ChosenServer,
): Promise<ConfigEdit> {
  const deployments = await fetchObjects(
    new HttpClient(server.url, { headers: keyHeaders(key), timeoutMs: PATIENCE_MS }),
    "/v1/model/info",
    "data",
  );
  const own = deployments.filter(({ model_name }) => model_name === model.id);
  return {
    usesChat: own.some(({ litellm_params }) =>
      asString(asObject(litellm_params).model).startsWith(PROMPTING_PROVIDER),
    ),
    dropsParameters: findings.some(({ message }) => REFUSED_PARAMETER.test(message)),
  };
}

export const liteLlmPlaces: PlaceSupport = {
  async suggest(findings, running, files) {
    const edit = await findEdit(findings, running);
    const changes = [
      ...(edit.usesChat ? [`begin its model with ${CHAT_PROVIDER} in place of ${PROMPTING_PROVIDER}`] : []),
      ...(edit.dropsParameters
        ? ["set drop_params: true, which leaves out every parameter that LiteLLM cannot pass on"]
        : []),
    ];
    if (changes.length === 0) return undefined;
    const { server, model } = running;
    const file = await findConfigFile(server.url);
    const patch =
      file === undefined
        ? undefined
        : await files.savePatch(file, (text) => editConfig(text, model.id, edit));
    return {
      summary: `In LiteLLM's litellm_params of ${model.id}, ${changes.join(", and ")}.`,
      steps: [{ ...patch, text: `Change ${file ?? "its config.yaml"}, and then restart LiteLLM.` }],
    };
  },
};
