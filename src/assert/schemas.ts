// Tools' JSON Schemas, checked with ajv.

import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { asString, type JsonObject, stringifyJson } from "../util/json.js";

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
const DRAFT_MODULES = { "2020-12": "ajv/dist/2020.js", "2019-09": "ajv/dist/2019.js", "draft-0": "ajv" };
type Draft = keyof typeof DRAFT_MODULES;
const validators = new Map<Draft, Ajv>();

/** ajv is slow to load, and most commands need one draft or none. */
function validatorFor(draft: Draft): Ajv {
  const known = validators.get(draft);
  if (known) return known;
  const Validator: typeof Ajv = createRequire(import.meta.url)(DRAFT_MODULES[draft]);
  const validator = new Validator(OPTIONS);
  validators.set(draft, validator);
  return validator;
}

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
  const named = (Object.keys(DRAFT_MODULES) as Draft[]).find((name) => asString($schema).includes(name));
  const drafts: Draft[] = named ? [named] : ["2020-12", "draft-0"];
  const draft = drafts.find((each) => validatorFor(each).validateSchema(schema));
  if (!draft) {
    const error = validatorFor(named ?? "draft-0").errors?.[0];
    return { problem: error && describe(error, "parameters") };
  }
  try {
    return {
      validate: validatorFor(draft).compile({ ...schema, $async: false }),
      hasPatterns: text.includes('"pattern'),
    };
  } catch {
    return {};
  }
}

const cache = new Map<string, Compiled>();

function compiled(schema: JsonObject): Compiled {
  const text = stringifyJson(schema);
  if (cache.size >= CACHED_SCHEMAS) {
    cache.clear();
    for (const ajv of validators.values()) ajv.removeSchema();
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
  root = "arguments",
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
  return error && { problem: describe(error, root), keyword: error.keyword };
}
