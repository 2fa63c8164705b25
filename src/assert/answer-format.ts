import { asObject, isObject, type JsonObject } from "../util/json.js";

/** The JSON that a request wants as its answer. */
export interface AnswerFormat {
  schema?: JsonObject;
  /** The client has said that it does not insist on the schema. */
  lenient: boolean;
}

export function readAnswerFormat({ response_format }: JsonObject): AnswerFormat | undefined {
  const { type, json_schema, schema: direct } = asObject(response_format);
  if (type !== "json_schema" && type !== "json_object") return undefined;
  const { schema = direct, strict } = asObject(json_schema);
  return { schema: isObject(schema) ? schema : undefined, lenient: strict === false };
}
