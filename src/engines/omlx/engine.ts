// oMLX, which is only recognised.
import { defineEngine, genericTraits } from "../generic.js";
import { listModelsOf, toServedModel } from "../model-list.js";

const TITLE = "oMLX";

export const omlxEngine = defineEngine({
  traits: { ...genericTraits, id: "omlx", title: TITLE },
  running: {
    usualPorts: [8000],
    findApp: () => TITLE,
    async inspect(client) {
      const models = (await listModelsOf(client, "omlx")).map(toServedModel);
      return models.length > 0 ? { title: TITLE, role: "server", state: "ready", models } : undefined;
    },
  },
});
