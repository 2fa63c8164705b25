// Renames the members of a call's arguments that its schema declares. Free-form data keeps its keys.
import { asArray, asObject, isObject, type Json, type JsonObject, member } from "../../util/json.js";
import { SPELLING, type Spelt } from "../../util/json-spelling.js";

export interface Renaming {
  schema: JsonObject;
  names: ReadonlyMap<string, string>;
}

/** The members keep their order, and numbers their spelling. */
export function renameKeys(object: JsonObject, rename: (key: string) => string): JsonObject {
  const result: Spelt = Object.fromEntries(
    Object.entries(object).map(([key, value]) => [rename(key), value]),
  );
  const { keys, numbers } = (object as Spelt)[SPELLING] ?? {};
  if (keys || numbers)
    result[SPELLING] = {
      keys: keys?.map(rename),
      numbers: numbers && new Map([...numbers].map(([key, digits]) => [rename(String(key)), digits])),
    };
  return result as JsonObject;
}

const followPointer = (root: JsonObject, pointer: string): Json | undefined =>
  pointer
    .split("/")
    .slice(1)
    .reduce<Json | undefined>((holder, key) => (holder as JsonObject | undefined)?.[key], root);

/** The schemas, and all that they refer to or combine. */
function expand(schemas: (Json | undefined)[], root: JsonObject): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const { $ref, anyOf, oneOf, allOf, then, else: otherwise } of found) {
    const referred = typeof $ref === "string" && $ref.startsWith("#") ? followPointer(root, $ref) : undefined;
    const inner = [referred, then, otherwise, ...[anyOf, oneOf, allOf].flatMap(asArray)];
    for (const schema of inner.filter(isObject)) found.add(schema);
  }
  return [...found];
}

/** Gives the same value where it has nothing to rename. */
export function renameArguments(
  value: Json,
  renaming: Renaming,
  given: (Json | undefined)[] = [renaming.schema],
): Json {
  const schemas = typeof value === "object" ? expand(given, renaming.schema) : [];
  if (schemas.length === 0) return value;
  if (Array.isArray(value)) {
    const items = value.map((item = null, at) =>
      renameArguments(
        item,
        renaming,
        schemas.map(({ prefixItems, items }) => asArray(prefixItems)[at] ?? items),
      ),
    );
    // The copy takes the spelling of the list's numbers along.
    return items.every((item, at) => item === value[at])
      ? value
      : (Object.assign([], value, items) as Json[]);
  }
  if (!isObject(value)) return value;
  const declaring = (key: string): Json[] =>
    schemas.map(({ properties }) => member(asObject(properties), key)).filter((each) => each !== undefined);
  const rename = (key: string): string => (declaring(key).length > 0 && renaming.names.get(key)) || key;
  const members = Object.entries(value).map(([key, inner = null]) => {
    const own = declaring(key);
    const inside = own.length > 0 ? own : schemas.map(({ additionalProperties }) => additionalProperties);
    return [key, renameArguments(inner, renaming, inside)] as const;
  });
  const isSame = members.every(([key, inner]) => inner === value[key] && rename(key) === key);
  return isSame ? value : renameKeys({ ...value, ...Object.fromEntries(members) }, rename);
}
