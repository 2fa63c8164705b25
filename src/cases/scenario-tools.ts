// The tools that the scenarios call.
import type { TurnCall } from "../oracle/turn.js";
import type { JsonObject } from "../util/json.js";

const string = { type: "string" };
const integer = { type: "integer" };
const object = (properties: JsonObject, more?: JsonObject): JsonObject => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  ...more,
});

const DEFINITIONS: Record<string, [description: string, parameters: JsonObject]> = {
  next_train: ["The next departure from a station", object({ station: string })],
  set_oven: ["Heat the oven", object({ celsius: integer })],
  list_alarms: ["List all alarms", { type: "object", properties: {} }],
  tune_radio: [
    "Tune the radio",
    object({
      band: { type: "string", enum: ["am", "fm"] },
      megahertz: { type: "number" },
      offset: integer,
      stereo: { type: "boolean" },
    }),
  ],
  order_seeds: [
    "Order seeds",
    object({
      address: object({ floor: integer, street: string }),
      packets: { type: "array", items: object({ count: integer, plant: string }) },
    }),
  ],
  draw_line: [
    "Draw a line",
    object(
      { from: { $ref: "#/$defs/point" }, width: { $ref: "#/$defs/width" } },
      { $defs: { point: object({ x: integer, y: integer }), width: integer } },
    ),
  ],
  book_room: [
    "Book a room",
    object({
      guests: { anyOf: [integer, { type: "array", items: string }] },
      wing: { type: ["string", "null"] },
    }),
  ],
  write_file: ["Write a file", object({ path: string, text: string })],
  post_note: ["Post a note", object({ text: string })],
  track_parcel: ["Track a parcel", object({ number: integer })],
  unlock_door: ["Unlock a door", object({ pin: string, room: string })],
  "garden.valves.open": ["Open a water valve", object({ bed: integer })],
  "look-up-word": ["Look up a word", object({ word: string })],
};

export function toolsNamed(names: readonly string[]): JsonObject[] {
  return [...new Set(names)].map((name) => {
    const [description, parameters] = DEFINITIONS[name] ?? [];
    return { type: "function", function: { name, description, parameters } };
  });
}

export const call = (name: string, values: JsonObject = {}): TurnCall => ({ name, arguments: values });
export const TRAIN = call("next_train", { station: "Leiden" });
export const OVEN = call("set_oven", { celsius: 180 });
