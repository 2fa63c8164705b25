// A model behind llama-swap or a router is set up in that one's file.
import type { FixFiles, PlaceSupport, StartEdit, Step } from "../../places.js";
import type { ChosenServer } from "../../running.js";
import { llamaFlags } from "../flags.js";
import { editPreset } from "./preset.js";
import { editSwapConfig } from "./swap-config.js";

/** What the router was started with wins over every preset. */
function isOverruled({ add, drop }: StartEdit, { process }: ChosenServer): boolean {
  const names = [...drop, ...llamaFlags.list(add).map(({ name }) => name)];
  return names.some((name) => llamaFlags.has(process?.parent?.words ?? [], name));
}

function writeFirstPreset(model: string, edit: StartEdit, files: FixFiles): Step[] | undefined {
  const excerpt = editPreset("", model, edit);
  if (excerpt === undefined) return undefined;
  const file = files.save("preset", ".ini", excerpt);
  return [
    {
      text: "The router takes a model's flags from a preset. If it has one, put this section into it.",
      file,
      excerpt,
    },
    { text: "If it has none, start it again with this flag:", words: ["--models-preset", file] },
  ];
}

export const llamaCppPlaces: PlaceSupport = {
  syntax: llamaFlags,

  async propose({ need, contextSize, args }) {
    if (need === "enable-tools") return { add: ["--jinja"] };
    if (contextSize === undefined) return undefined;
    // Slots that are asked for divide the context among themselves.
    const slots = Number(llamaFlags.value(args, "--parallel"));
    const shares = slots > 1 && !llamaFlags.has(args, "--kv-unified") ? slots : 1;
    return { add: ["--ctx-size", String(contextSize * shares)] };
  },

  async writeStart(edit, running, files) {
    const { place } = running;
    if (place?.kind === "swapper" && place.file !== undefined) {
      const patch = await files.savePatch(place.file, (text) => editSwapConfig(text, place.model, edit));
      const text = `Change the cmd of ${place.model} in ${place.file}. Then restart llama-swap, unless it has --watch-config.`;
      return patch && [{ ...patch, text }];
    }
    if (place?.kind !== "router") return undefined;
    if (isOverruled(edit, running)) return undefined;
    if (place.file === undefined) return writeFirstPreset(place.model, edit, files);
    const patch = await files.savePatch(place.file, (text) => editPreset(text, place.model, edit));
    return (
      patch && [
        { ...patch, text: `Change the section of ${place.model} in ${place.file}. Then restart the router.` },
      ]
    );
  },
};
