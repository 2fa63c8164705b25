import { holdsSchemas, listToolSchemas } from "../../assert/schema-nodes.js";
import { keywordCulprit } from "../../assert/schema-suspects.js";
import { defineChange } from "../../core/adapters.js";
import type { Culprit } from "../../core/culprit.js";
import type { SchemaKeyword } from "../../core/engine-traits.js";
import { type JsonObject, parseAsWritten, stringifyJson } from "../../util/json.js";
import { type Adapted, unchanged } from "./turns.js";

/** These give a schema its shape or only explain it, so they always stay. */
const KEPT = ["type", "required", "description", "title", "default", "examples", "$schema", "$comment"];
const MAX_NAMED = 3;

const relaxed = defineChange("relax-schemas", "relaxed", ({ keywords }: { keywords: string[] }) => {
  const more = keywords.length > MAX_NAMED ? ` and ${keywords.length - MAX_NAMED} more` : "";
  return `Took out ${keywords.slice(0, MAX_NAMED).join(", ")}${more}.`;
});

export interface PlacedKeyword extends SchemaKeyword, Culprit {
  /** The schema that has it. */
  holder: JsonObject;
}

export function listKeywords(request: JsonObject): PlacedKeyword[] {
  return listToolSchemas(request).flatMap(({ tool, path, schema, depth }) =>
    Object.entries(schema)
      .filter(([name]) => !holdsSchemas(name) && !KEPT.includes(name))
      .map(([name, value]) => ({
        ...keywordCulprit(tool, path, name, value),
        name,
        value,
        depth,
        holder: schema,
      })),
  );
}

/** An entry is a keyword's name, or the keyword with its value, whole or as a finding shortens it. */
export const isListed = (relax: readonly string[], { name, value, keyword }: PlacedKeyword): boolean =>
  relax.some((entry) => [name, keyword, `"${name}":${stringifyJson(value)}`].includes(entry));

export function relaxSchemas(request: JsonObject, isUnwanted: (keyword: PlacedKeyword) => boolean): Adapted {
  // By way of JSON, since two tools may share one schema object.
  const copy = { ...request, tools: parseAsWritten(stringifyJson(request.tools ?? [])) };
  const unwanted = listKeywords(copy).filter(isUnwanted);
  if (unwanted.length === 0) return unchanged(request);
  for (const { holder, name } of unwanted) delete holder[name];
  return { request: copy, changes: [relaxed({ keywords: unwanted.map(({ label }) => label) })] };
}
