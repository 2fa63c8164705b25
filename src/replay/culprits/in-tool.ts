// Narrows a refusal down from a tool to a property or a keyword of its schema.
import { memberPath } from "../../assert/diff.js";
import { holdsSchemas, listSchemaNodes, locateSchema } from "../../assert/schema-nodes.js";
import { keywordCulprit } from "../../assert/schema-suspects.js";
import type { Culprit } from "../../core/culprit.js";
import { readTool } from "../../core/request.js";
import { findNeeded } from "../../util/halving.js";
import { asArray, asObject, asString, type JsonObject } from "../../util/json.js";

/** Without these, what is left would be no schema of the same shape. */
const SHAPE_KEYWORDS = ["type", "required"];
const PLAIN_SCHEMA = { type: "object", properties: { text: { type: "string" } } };

function withSchema(tool: JsonObject, schema: JsonObject): JsonObject {
  const [field = "", inner] = locateSchema(tool).path;
  return { ...tool, [field]: inner ? { ...asObject(tool[field]), [inner]: schema } : schema };
}

/** A tool with nothing special about it, in the same API's shape as `tool`. */
function buildPlainTool(tool: JsonObject): JsonObject {
  const plain = { name: "note", description: "Keeps a note" };
  if (tool.function) return { type: "function", function: { ...plain, parameters: PLAIN_SCHEMA } };
  if (tool.input_schema) return { ...plain, input_schema: PLAIN_SCHEMA };
  return { type: "function", ...plain, parameters: PLAIN_SCHEMA };
}

function withProperties(schema: JsonObject, names: readonly string[]): JsonObject {
  const kept = Object.entries(asObject(schema.properties)).filter(([name]) => names.includes(name));
  const required = asArray(schema.required).filter((name) => names.includes(asString(name)));
  return { ...schema, properties: Object.fromEntries(kept), required };
}

function listKeywords(schema: JsonObject, path: string, tool: string): Culprit[] {
  return listSchemaNodes(schema, path).flatMap((node) =>
    Object.entries(node.schema)
      .filter(([name]) => !holdsSchemas(name) && !SHAPE_KEYWORDS.includes(name))
      .map(([name, value]) => keywordCulprit(tool, node.path, name, value)),
  );
}

function withoutKeywords(schema: JsonObject, path: string, dropped: ReadonlySet<string>): JsonObject {
  const copy = structuredClone(schema);
  for (const node of listSchemaNodes(copy, path))
    for (const name of Object.keys(node.schema))
      if (dropped.has(`${node.path}.${name}`)) delete node.schema[name];
  return copy;
}

/** `failsWith` tries another definition in the tool's place. */
export async function findInTool(
  tool: JsonObject,
  index: number,
  failsWith: (tool: JsonObject) => Promise<boolean>,
): Promise<Culprit[]> {
  const { name } = readTool(tool);
  const place = `tools[${index}]`;
  // A tool of the API's own, such as a web search, has no name.
  if (!name) return [{ path: place, label: `${place}, of the type ${asString(tool.type)}` }];
  const { path: fields, schema } = locateSchema(tool);
  if (await failsWith(withSchema(tool, PLAIN_SCHEMA))) {
    return (await failsWith(buildPlainTool(tool)))
      ? [{ path: "tools", label: "tools" }]
      : [{ path: place, label: `the tool ${name}`, tool: name }];
  }

  const path = `${place}.${fields.join(".")}`;
  const properties = await findNeeded(Object.keys(asObject(schema.properties)), (kept) =>
    failsWith(withSchema(tool, withProperties(schema, kept))),
  );
  const small = withProperties(schema, properties);
  const all = listKeywords(small, path, name);
  const keywords = await findNeeded(all, (kept) => {
    const dropped = new Set(all.filter((each) => !kept.includes(each)).map((each) => each.path));
    return failsWith(withSchema(tool, withoutKeywords(small, path, dropped)));
  });
  if (keywords.length > 0) return keywords;
  if (properties.length === 0) return [{ path, label: `the schema of ${name}`, tool: name }];
  return properties.map((property) => ({
    path: memberPath(`${path}.properties`, property),
    label: `the property ${property} of ${name}`,
    tool: name,
  }));
}
