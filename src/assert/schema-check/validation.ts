import type { ErrorObject, ValidateFunction } from "ajv";
import { Guesses } from "./guesses.js";
import { UNCHECKED } from "./mending.js";
import { isTimeout, readPattern, withTimeLimit } from "./patterns.js";

const MAX_SLOW_PATTERNS = 3;
const MAX_ROUNDS = 1000;
/** A guess can bring about an error of these keywords, so an error of any other is the better one to show. */
const SWAYED_BY_GUESSES = ["not", "oneOf", "pattern", UNCHECKED];

export interface Validation {
  /** Only where the value is sure to be wrong. */
  error?: ErrorObject;
  /** The parts of the schema that apply to the value and were not checked, in words. */
  unchecked: string[];
}

export const NOTHING_CHECKED: Validation = { unchecked: ["the whole schema"] };

/** The validation that is under way. ajv hands its patterns and keywords nothing through which to reach it. */
let current = { guesses: new Guesses(), slowPatterns: [] as string[], lastPattern: "" };

/** What ajv uses in place of a `RegExp`. */
export function createMatcher(pattern: string) {
  const expression = readPattern(pattern);
  return {
    test(text: string): boolean {
      const { guesses, slowPatterns } = current;
      if (!expression) return guesses.guess(`the pattern ${pattern}`);
      if (slowPatterns.includes(pattern)) return guesses.guess(`the slow pattern ${pattern}`);
      current.lastPattern = pattern;
      return expression.test(text);
    },
    // ajv tells patterns apart by this.
    toString: () => pattern,
  };
}

export const UNCHECKED_KEYWORD = {
  keyword: UNCHECKED,
  errors: false,
  validate: (part: string): boolean => current.guesses.guess(part),
};

function findSureError(validate: ValidateFunction, value: unknown): ErrorObject | undefined {
  const errors: ErrorObject[] = [];
  for (let round = 0; round < MAX_ROUNDS && !validate(value); round++) {
    errors.push(...(validate.errors?.slice(0, 1) ?? []));
    if (!current.guesses.nextRound())
      return errors.find(({ keyword }) => !SWAYED_BY_GUESSES.includes(keyword)) ?? errors[0];
  }
  return undefined;
}

export function validateText(validate: ValidateFunction, text: string, hasPatterns: boolean): Validation {
  const slowPatterns: string[] = [];
  function check(value: unknown): Validation {
    current = { guesses: new Guesses(), slowPatterns, lastPattern: "" };
    const error = findSureError(validate, value);
    return { error, unchecked: [...current.guesses.parts] };
  }
  while (slowPatterns.length <= MAX_SLOW_PATTERNS)
    try {
      const value = JSON.parse(text);
      return hasPatterns ? withTimeLimit(() => check(value)) : check(value);
    } catch (error) {
      // Anything else is a text that is no JSON, or a schema that refers to itself without end.
      if (!isTimeout(error)) break;
      slowPatterns.push(current.lastPattern);
    }
  return NOTHING_CHECKED;
}
