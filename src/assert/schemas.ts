// Tools' JSON Schemas, checked with ajv.
import { runInNewContext } from "node:vm";
import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { asString, type JsonObject, stringifyJson } from "../model/json.js";

const CACHED_SCHEMAS = 512;
const PATTERN_TIMEOUT_MS = 250;

/** `\p{L}` needs the Unicode flag, which refuses the needless escapes that other patterns have. */
const patternOf = (pattern: string): RegExp =>
  new RegExp(pattern, /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(pattern) ? "u" : "");

const OPTIONS = {
  strict: false,
  validateFormats: false,
  addUsedSchema: false,
  ownProperties: true,
  multipleOfPrecision: 9,
  code: { regExp: Object.assign(patternOf, { code: "patternOf" }) },
  logger: false,
} as const;
const DRAFTS = {
  "2020-12": new Ajv2020(OPTIONS),
  "2019-09": new Ajv2019(OPTIONS),
  "draft-0": new Ajv(OPTIONS),
};

interface Compiled {
  /** Why it is no valid JSON Schema. */
  problem?: string;
  /** Missing also for a valid schema that cannot be used here, such as one with a remote `$ref`. */
  validate?: ValidateFunction;
  hasPatterns?: boolean;
}

const describe = ({ instancePath, message, params }: ErrorObject, root: string): string =>
  `${root}${instancePath.replaceAll("/", ".")} ${message}${params.additionalProperty ? ` (${params.additionalProperty})` : ""}`;

function compile(text: string): Compiled {
  const { $schema, ...schema } = JSON.parse(text);
  // Draft 4 gave some keywords other types, so the later meta-schemas cannot judge it.
  if (asString($schema).includes("draft-04")) return {};
  const named = Object.entries(DRAFTS).find(([name]) => asString($schema).includes(name))?.[1];
  const drafts = named ? [named] : [DRAFTS["2020-12"], DRAFTS["draft-0"]];
  const draft = drafts.find((ajv) => ajv.validateSchema(schema));
  const error = drafts.at(-1)?.errors?.[0];
  if (!draft) return { problem: error && describe(error, "parameters") };
  try {
    return { validate: draft.compile({ ...schema, $async: false }), hasPatterns: text.includes('"pattern') };
  } catch {
    return {};
  }
}

const cache = new Map<string, Compiled>();

function compiled(schema: JsonObject): Compiled {
  const text = stringifyJson(schema);
  if (cache.size >= CACHED_SCHEMAS) {
    cache.clear();
    for (const ajv of Object.values(DRAFTS)) ajv.removeSchema();
  }
  const known = cache.get(text) ?? compile(text);
  cache.set(text, known);
  return known;
}

export const schemaProblem = (schema: JsonObject): string | undefined => compiled(schema).problem;

/** How valid JSON arguments break their schema. Where that cannot be worked out, they are taken not to. */
export function violation(
  schema: JsonObject,
  argumentsText: string,
): { problem: string; keyword: string } | undefined {
  const { validate, hasPatterns } = compiled(schema);
  if (!validate) return undefined;
  try {
    const check = (): boolean => validate(JSON.parse(argumentsText));
    // Only the vm's time limit can stop a runaway pattern.
    if (hasPatterns ? runInNewContext("check()", { check }, { timeout: PATTERN_TIMEOUT_MS }) : check())
      return undefined;
  } catch {
    return undefined;
  }
  const error = validate.errors?.[0];
  return error && { problem: describe(error, "arguments"), keyword: error.keyword };
}
