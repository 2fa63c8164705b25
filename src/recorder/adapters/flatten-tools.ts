// A local server knows only plain functions, and leaves other tools out or refuses them.

import { isDeepStrictEqual } from "node:util";
import { SHAPES } from "../../apis/shapes.js";
import { defineChange } from "../../core/adapters.js";
import type { Api } from "../../core/request.js";
import type { JsonObject } from "../../util/json.js";
import { plural } from "../../util/text.js";
import { type Adapted, unchanged } from "./turns.js";

const flattened = defineChange(
  "flatten-tools",
  "flattened",
  ({ tools }: { tools: string[] }) =>
    `Made functions of ${plural(tools.length, "namespaced or custom tool")}.`,
);
const droppedHosted = defineChange(
  "flatten-tools",
  "dropped-hosted",
  ({ types }: { types: string[] }) => `Dropped what only a hosted service can run: ${types.join(", ")}.`,
);
const flattenedEarlier = defineChange(
  "flatten-tools",
  "flattened-earlier",
  () => "Rewrote the earlier calls and declarations of tools as plain functions.",
);

export function flattenTools(api: Api, request: JsonObject): Adapted {
  const { request: flat, origins, dropped } = SHAPES[api].flattenTools(request);
  const changes = [
    ...(origins.size > 0 ? [flattened({ tools: [...origins.keys()] })] : []),
    ...(dropped.length > 0 ? [droppedHosted({ types: dropped })] : []),
  ];
  if (changes.length > 0) return { request: flat, changes };
  return isDeepStrictEqual(flat, request)
    ? unchanged(request)
    : { request: flat, changes: [flattenedEarlier({})] };
}
