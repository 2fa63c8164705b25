// Turns the `response_template` of a model's tokenizer_config.json into a declaration. Its regular expressions are
// a stranger's, so they are never run: they are read as fixed text with holes, or not at all.
import { asObject, asString, type Json, type JsonObject } from "../util/json.js";
import { derivedFormat } from "./declared-format.js";
import type { Format } from "./format.js";

const NAMED_GROUP = /\(\?P<(name|key|value)>(?:\\.|\[(?:\\.|[^\]\\])*\]|[^()[\\])*\)/g;
/** Room for more attributes in a tag. Between two words it stands for a space. */
const BETWEEN_WORDS = /\\b\[\^>\]\*\??\\b/g;
const MAY_BE_EMPTY = /\[\^>\]\*\??|\(\?s\)|\(\?:[^()]*\)\?/g;
const MAX_PATTERN_CHARACTERS = 2000;

/** The text that a pattern matches, with `$NAME`, `$KEY` and `$VALUE` for its groups. Undefined if it is more than that. */
function readAsText(pattern: string): string | undefined {
  if (pattern.length > MAX_PATTERN_CHARACTERS) return undefined;
  const withHoles = pattern
    .replace(NAMED_GROUP, (_, group: string) => `\\$${group.toUpperCase()}`)
    .replace(BETWEEN_WORDS, " ")
    .replace(MAY_BE_EMPTY, "")
    .replace(/\\s[*+]|\\n\??/g, "\n");
  const hasOperators = /[$()*+?[\]^|]|\\\w/.test(withHoles.replace(/\\\W/g, ""));
  return hasOperators ? undefined : withHoles.replace(/\\(\W)/g, "$1");
}

/** A field gives its `open` and `close` as a text, as a list of texts, or as a pattern. */
function readDelimiter(field: JsonObject, side: "open" | "close"): string | undefined {
  const [literal] = [field[side]].flat();
  const text = typeof literal === "string" ? literal : readAsText(asString(field[`${side}_pattern`]));
  return text?.trim() || undefined;
}

function readParameter(tagPattern: Json | undefined): JsonObject | undefined {
  const [, open, afterKey = "", close = ""] =
    /^(.+)\$KEY(.+)\$VALUE(.+)$/s.exec(readAsText(asString(tagPattern)) ?? "") ?? [];
  if (open === undefined) return undefined;
  return { open, afterKey: afterKey.trim(), close: close.trim(), valuesOnOwnLines: close.startsWith("\n") };
}

/** A response template skips what stands between the last parameter and its `close`. That is where the inner tags close. */
function withInnerClosers(open: string, close: string): string {
  const closers = [...open.matchAll(/<([\w:]+)/g)].map(([, tag]) => `</${tag}>`).reverse();
  const outermost = closers.indexOf(close);
  return outermost < 0 ? close : closers.slice(0, outermost + 1).join("");
}

function readCalls(field: JsonObject): JsonObject | undefined {
  const [opening, close] = [readDelimiter(field, "open"), readDelimiter(field, "close")];
  if (opening === undefined) return undefined;
  const [open, afterName] = opening.split("$NAME");
  if (field.content === "xml-inline") {
    const parameter = readParameter(asObject(field.content_args).tag_pattern);
    return {
      syntax: "pattern",
      open,
      body: { shape: "tags", afterName, parameter },
      end: close && withInnerClosers(opening, close),
    };
  }
  if (field.content !== "json") return undefined;
  if (afterName !== undefined)
    return { syntax: "pattern", open, body: { shape: "name-json", afterName }, end: close };
  return field.repeats
    ? { syntax: "pattern", open, body: { shape: "json" }, end: close }
    : { syntax: "json-list", open, close };
}

/** Undefined if it declares no calls in a form that our scanners read. */
export function formatOfResponseTemplate(responseTemplate: JsonObject): Format | undefined {
  const fields = asObject(responseTemplate.fields);
  const [reasoning, content] = [
    asObject(fields.thinking ?? fields.reasoning_content ?? fields.reasoning),
    asObject(fields.content),
  ];
  const [open, close] = [readDelimiter(reasoning, "open"), readDelimiter(reasoning, "close")];
  const [answerOpen, endToken] = [readDelimiter(content, "open"), readDelimiter(content, "close")];
  const syntax = {
    calls: readCalls(asObject(fields.tool_calls)),
    thinking: open && close ? { open, close } : undefined,
    answer: answerOpen && { open: answerOpen },
    endTokens: endToken && [endToken],
  };
  return derivedFormat("published", syntax, []);
}
