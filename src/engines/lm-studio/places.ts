// LM Studio is set up in its app, and by its command lms.
import type { PlaceSupport } from "../places.js";

export const lmStudioPlaces: PlaceSupport = {
  async propose({ need, contextSize }, { model: { id, aliases: [key = id] = [], state } }) {
    if (contextSize !== undefined) {
      const load = [
        "lms",
        "load",
        key,
        "--context-length",
        String(contextSize),
        ...(key === id ? [] : ["--identifier", id]),
      ];
      return {
        steps: [
          {
            text: "On LM Studio's machine, load the model again with that context.",
            commands: [...(state === "loaded" ? [{ words: ["lms", "unload", id] }] : []), { words: load }],
          },
          {
            text: `To keep it, open My Models in the app, then the settings of ${key}, and set Context Length to ${contextSize}.`,
          },
        ],
      };
    }
    if (need !== "replace-template" && need !== "enable-tools") return undefined;
    const text = `In LM Studio, open My Models, then the settings of ${key}. Under Prompt Template, put in the Jinja template that the model's publisher has now, and load the model again.`;
    return { steps: [{ text }] };
  },
};
