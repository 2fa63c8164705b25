// Tools' JSON Schemas, checked with ajv.

import { createRequire } from "node:module";
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { LRUCache } from "lru-cache";
import { asString, type JsonObject, stringifyJson } from "../util/json.js";
import {
  setAsideKeywords,
  setAsideReference,
  spellOutNullable,
  updateBounds,
} from "./schema-check/mending.js";
import {
  createMatcher,
  NOTHING_CHECKED,
  UNCHECKED_KEYWORD,
  type Validation,
  validateText,
} from "./schema-check/validation.js";

const CACHED_SCHEMAS = 512;

const OPTIONS = {
  strict: false,
  validateFormats: false,
  addUsedSchema: false,
  ownProperties: true,
  multipleOfPrecision: 9,
  code: { regExp: Object.assign(createMatcher, { code: "createMatcher" }) },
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
  // ajv refuses `id`, which is draft 4's name for `$id`, and says nothing about a value.
  const validator = new Validator(OPTIONS).removeKeyword("id").addKeyword(UNCHECKED_KEYWORD);
  validators.set(draft, validator);
  return validator;
}

interface Compiled {
  /** Why it is no valid JSON Schema. */
  problem?: string;
  /** Missing if no part of it can be used. */
  validate?: ValidateFunction;
  hasPatterns: boolean;
  /** Several rules ask about one value, and a runaway pattern would hold up each of them. */
  lastPartial?: { text: string; validation: Validation };
}

const describe = ({ instancePath, message, params }: ErrorObject, root: string): string =>
  `${root}${instancePath.replaceAll("/", ".")} ${message}${params.additionalProperty ? ` (${params.additionalProperty})` : ""}`;

function isUsable(validator: Ajv, schema: JsonObject): boolean {
  try {
    return Boolean(validator.compile(schema));
  } catch {
    return false;
  }
}

/** Compiles the schema, after setting aside whatever ajv refuses in it. */
function compileUsable(validator: Ajv, schema: JsonObject): ValidateFunction | undefined {
  for (;;)
    try {
      return validator.compile({ ...schema, $async: false });
    } catch (error) {
      const { missingRef } = error as { missingRef?: string };
      const wasMended = missingRef
        ? setAsideReference(schema, missingRef)
        : setAsideKeywords(schema, (part) => isUsable(validator, part));
      if (!wasMended) return undefined;
    }
}

function compile(text: string): Compiled {
  const { $schema, ...schema } = JSON.parse(text);
  const named = (Object.keys(DRAFT_MODULES) as Draft[]).find((name) => asString($schema).includes(name));
  const drafts: Draft[] = named ? [named] : ["2020-12", "draft-0"];
  const draft = drafts.find((each) => validatorFor(each).validateSchema(schema));
  const validator = validatorFor(draft ?? named ?? "draft-0");
  // Draft 4 gave some keywords other types, so the later meta-schemas cannot judge it.
  const error = draft || asString($schema).includes("draft-04") ? undefined : validator.errors?.[0];
  updateBounds(schema);
  spellOutNullable(schema);
  return {
    problem: error && describe(error, "parameters"),
    validate: compileUsable(validator, schema),
    hasPatterns: text.includes('"pattern'),
  };
}

const cache = new LRUCache<string, Compiled>({
  max: CACHED_SCHEMAS,
  memoMethod: compile,
  // ajv keeps every schema that it has compiled.
  dispose() {
    for (const validator of validators.values()) validator.removeSchema();
  },
});

const compiled = (schema: JsonObject): Compiled => cache.memo(stringifyJson(schema));

export const schemaProblem = (schema: JsonObject): string | undefined => compiled(schema).problem;

function check(schema: JsonObject, text: string): Validation {
  const known = compiled(schema);
  const { validate, hasPatterns } = known;
  if (!validate) return NOTHING_CHECKED;
  if (known.lastPartial?.text === text) return known.lastPartial.validation;
  const validation = validateText(validate, text, hasPatterns);
  if (validation.unchecked.length > 0) known.lastPartial = { text, validation };
  return validation;
}

/** How valid JSON arguments are sure to break their schema. */
export function violation(
  schema: JsonObject,
  argumentsText: string,
  root = "arguments",
): { problem: string; keyword: string } | undefined {
  const { error } = check(schema, argumentsText);
  return error && { problem: describe(error, root), keyword: error.keyword };
}

/** The parts of the schema that apply to this JSON text and cannot be checked, in words. */
export const listUnchecked = (schema: JsonObject, text: string): string[] => check(schema, text).unchecked;
