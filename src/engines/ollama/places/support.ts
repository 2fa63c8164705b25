// Ollama is set up in a model's Modelfile, and by variables or by its app.
import { existsSync } from "node:fs";
import { loadFormats } from "../../../formats/plugin-module.js";
import { readModelHeader } from "../../../templates/model-file.js";
import type { PlaceSupport, Proposal } from "../../places.js";
import type { ChosenServer } from "../../running.js";
import { writeModel } from "./modelfile.js";
import { listToolSettings } from "./tool-settings.js";

/** Ollama does not hand out a model's chat template, so this takes its file. */
async function proposeTools({ model: { id, modelFile } }: ChosenServer): Promise<Proposal | undefined> {
  if (modelFile === undefined || !existsSync(modelFile)) return undefined;
  const header = await readModelHeader(modelFile).catch(() => undefined);
  if (!header?.template) return undefined;
  const format = (await loadFormats()).recognise({ template: header.template });
  const [likeliest] = listToolSettings(header, format?.id, `${id} ${header.source}`);
  return likeliest && { modelSettings: likeliest.modelSettings };
}

export const ollamaPlaces: PlaceSupport = {
  writeModel,

  async propose({ need, contextSize }, running) {
    if (need === "enable-tools") return proposeTools(running);
    if (contextSize === undefined) return undefined;
    const { place, model } = running;
    const hasOwnSetting = place?.kind === "app" || place?.kind === "container" || place?.kind === "systemd";
    // A Modelfile needs nothing but the server's address, and wins over all of its settings.
    return hasOwnSetting && !model.hasFixedContext
      ? { variables: { OLLAMA_CONTEXT_LENGTH: String(contextSize) } }
      : { modelSettings: { num_ctx: contextSize } };
  },

  async writeStart({ contextSize }, { place }) {
    if (place?.kind !== "app" || contextSize === undefined) return undefined;
    const least = `${Math.ceil(contextSize / 1024)}k`;
    return [
      {
        text: `In the Ollama app, open Settings and move the slider Context length to ${least} or more. The app takes that in place of OLLAMA_CONTEXT_LENGTH.`,
      },
    ];
  },
};
