// What a tool's schema says of one value in its arguments.
import type { Tool } from "../../core/request.js";
import { asArray, asObject, asString, type Json, type JsonObject, member } from "../../util/json.js";

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" ? "number" : typeof value;
}

/** Undefined for a reference to another document. */
export function resolveReference(reference: string, root: JsonObject): JsonObject | undefined {
  if (!reference.startsWith("#")) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce(
    (node, step) => asObject(member(node, step.replaceAll("~1", "/").replaceAll("~0", "~"))),
    root,
  );
}

/** The schema and those that it includes by local `$ref` or by combination. */
function branches(schema: Json | undefined, root: JsonObject): JsonObject[] {
  const found = new Set([asObject(schema)]);
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    for (const branch of [anyOf, oneOf, allOf].flatMap(asArray)) found.add(asObject(branch));
    const referred = typeof $ref === "string" && resolveReference($ref, root);
    if (referred) found.add(referred);
  }
  return [...found];
}

export class ValueSchema {
  readonly #root: JsonObject;
  readonly #branches: JsonObject[];

  private constructor(schemas: (Json | undefined)[], root: JsonObject) {
    this.#root = root;
    this.#branches = [...new Set(schemas.flatMap((schema) => branches(schema, root)))];
  }

  /** The object of all arguments. */
  static ofArguments(tool: Tool | undefined): ValueSchema {
    const root = tool?.parameters ?? {};
    return new ValueSchema([root], root);
  }

  /** The JSON types that it allows. Empty where the schema does not say. */
  get types(): Set<string> {
    const types = this.#branches.flatMap((schema) => [
      ...[schema.type ?? []].flat().map((type) => (type === "integer" ? "number" : asString(type))),
      ...[...asArray(schema.enum), ...(schema.const === undefined ? [] : [schema.const])].map(typeOf),
      ...(schema.properties ? ["object"] : []),
      ...(schema.items ? ["array"] : []),
    ]);
    return new Set(types);
  }

  get declaredKeys(): string[] {
    return this.#branches.flatMap(({ properties }) => Object.keys(asObject(properties)));
  }

  get requiredKeys(): string[] {
    return this.#branches.flatMap(({ required }) => asArray(required).map((key) => asString(key)));
  }

  property(key: string): ValueSchema {
    const named = this.#branches.flatMap(({ properties }) => member(asObject(properties), key) ?? []);
    const others = this.#branches.flatMap(({ additionalProperties }) => additionalProperties ?? []);
    return new ValueSchema(named.length > 0 ? named : others, this.#root);
  }

  item(index: number): ValueSchema {
    const schemas = this.#branches.flatMap(
      ({ prefixItems, items }) => asArray(prefixItems)[index] ?? items ?? [],
    );
    return new ValueSchema(schemas, this.#root);
  }
}
