// ajv refuses a whole schema for one keyword. These change a copy of the schema, so that the rest can be checked.
import { asArray, type JsonObject } from "../../util/json.js";
import { CONDITIONS, holdsSchemas, listSchemaNodes } from "../schema-nodes.js";

/** Our own keyword, which stands in for one that cannot be checked. Its value names that one. */
export const UNCHECKED = "conformUnchecked";

const ALSO_HOLD_SCHEMAS = [...CONDITIONS, "additionalItems", "unevaluatedItems", "unevaluatedProperties"];
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };

const listNodes = (root: JsonObject): JsonObject[] =>
  listSchemaNodes(root, "", ALSO_HOLD_SCHEMAS).map(({ schema }) => schema);

function setAside(node: JsonObject, keyword: string, part: string): void {
  delete node[keyword];
  // It may have declared any member, so `unevaluatedProperties` must not mind them.
  const standIn = { [UNCHECKED]: part, additionalProperties: true, items: true };
  node.allOf = [...asArray(node.allOf), standIn];
}

/** Draft 4 has `true` beside the bound, where later drafts have the bound itself. */
export function updateBounds(root: JsonObject): void {
  for (const node of listNodes(root))
    for (const [exclusive, inclusive] of Object.entries(BOUNDS)) {
      if (typeof node[exclusive] !== "boolean") continue;
      const bound = node[exclusive] ? node[inclusive] : undefined;
      if (bound === undefined) delete node[exclusive];
      else node[exclusive] = bound;
    }
}

/** ajv knows OpenAPI's `nullable` only beside a `type`. */
export function spellOutNullable(root: JsonObject): void {
  for (const node of listNodes(root).filter(({ type, nullable }) => nullable !== undefined && !type)) {
    const { nullable, ...rest } = node;
    for (const keyword of nullable ? Object.keys(node) : ["nullable"]) delete node[keyword];
    if (nullable) node.anyOf = [rest, { type: "null" }];
  }
}

/** `missing` is a reference as ajv has resolved it. Tells whether any was set aside. */
export function setAsideReference(root: JsonObject, missing: string): boolean {
  const leadsThere = ({ $ref }: JsonObject): boolean =>
    typeof $ref === "string" && $ref !== "#" && missing.endsWith($ref.replace(/^\.\/|#$/g, ""));
  const nodes = listNodes(root).filter(leadsThere);
  for (const node of nodes) setAside(node, "$ref", `the reference ${node.$ref}`);
  return nodes.length > 0;
}

/** Tells whether any keyword was set aside. */
export function setAsideKeywords(root: JsonObject, isUsable: (schema: JsonObject) => boolean): boolean {
  const standsAlone = (keyword: string): boolean =>
    !holdsSchemas(keyword) && ![...ALSO_HOLD_SCHEMAS, "$ref", "nullable"].includes(keyword);
  const refused = listNodes(root).flatMap((node) =>
    Object.entries(node)
      .filter(([keyword, value]) => standsAlone(keyword) && !isUsable({ [keyword]: value }))
      .map(([keyword]) => ({ node, keyword })),
  );
  for (const { node, keyword } of refused) setAside(node, keyword, `the keyword ${keyword}`);
  return refused.length > 0;
}
