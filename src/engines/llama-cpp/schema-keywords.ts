// The keywords of a JSON Schema that are known to break llama.cpp's grammars.
import type { SchemaKeyword } from "../../core/engine-traits.js";
import { asNumber, asString } from "../../util/json.js";

/** A grammar may not repeat an element this often. */
const TOO_MANY_REPEATS = 2000;
/** Shorthand classes and needless escapes are copied into the grammar, which does not know them. */
const UNCONVERTIBLE_PATTERN = /\\[dDwWsSbBpP/-]|\[[^\]]{0,200}\\\./;
/** With these templates, a string parameter is free text, and its schema does not go into the grammar. */
const WRITES_BARE_STRINGS = /<parameter[= ]|<arg_value>|｜parameter /;

function rateAlone({ name, value }: SchemaKeyword): number {
  if (/^(?:max|min)(?:Length|Items)$/.test(name)) return asNumber(value) >= TOO_MANY_REPEATS ? 2 : 0;
  if (name !== "pattern") return 0;
  const pattern = asString(value);
  return UNCONVERTIBLE_PATTERN.test(pattern) || !/^\^.*\$$/s.test(pattern) ? 2 : 1;
}

export function rateKeyword(keyword: SchemaKeyword, template = ""): number {
  const rating = rateAlone(keyword);
  const isOfBareString =
    keyword.depth === 1 && !keyword.name.endsWith("Items") && WRITES_BARE_STRINGS.test(template);
  return isOfBareString ? Math.min(rating, 1) : rating;
}
