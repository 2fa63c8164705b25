// Reads prose as a conversation on a screen: who speaks, and which tools the markup in an answer names.
import type { ToolCall } from "../../core/reply.js";
import { builtinFormats } from "../../formats/builtin.js";
import { parseOutput } from "../../formats/parser.js";
import { asObject, asString, isObject, tryParseJson } from "../../util/json.js";
import { anyOf } from "../../util/text.js";

export interface Speech {
  role: "user" | "assistant";
  text: string;
}

const USER = /^\s*(?:\**(?:you|me|user|human|prompt)\**:\**|[>❯›] |>>> )/i;
const ASSISTANT = /^\s*(?:\**(?:agent|assistant|ai|model|bot|answer|response|output)\**:\**|[●⏺✦] )/i;
const LOG_LINE =
  /^\s*(?:\[?\d{4}[-/]\d\d|\[?\d\d:\d\d:\d\d|time=|\(\w+ pid=|\[[A-Z]{3,8}\] (?!\[)|(?:INFO|DEBUG|WARN\w*|ERROR)\b|(?:srv|slot) +\w|\$ |PS \S+>)/;

/** In a prompt, in a server's dump of the raw output and in a program, markup is where it belongs. */
const NO_ANSWER =
  /<\|im_start\|>(?:system|user)|<\|start\|>(?:system|user)|<start_of_turn>user|<\|turn>(?:system|user)|<\|start_header_id\|>|<tools>|\[AVAILABLE_TOOLS\]|\{%|\b(?:parsing (?:\w+ )?input|raw (?:model )?output|generated text)\b/i;

const { formats } = builtinFormats;
const OPENERS = anyOf(
  formats.flatMap(({ callOpeners, weakOpeners = [] }) =>
    callOpeners.filter((opener) => !weakOpeners.includes(opener)),
  ),
);
const QUOTED_MARKER = new RegExp(`["'](?:${OPENERS}|</?think>|<\\|\\w+\\|>)["']`);
/** These bound the time that a long text takes. The start of a call is enough to tell its tool. */
const MAX_TRIES = 8;
const MAX_CALL_LENGTH = 20_000;

export function splitIntoSpeeches(prose: string): Speech[] {
  if (NO_ANSWER.test(prose) || QUOTED_MARKER.test(prose)) return [];
  const speeches: Speech[] = [];
  let open: Speech | undefined;
  for (const line of prose.split("\n")) {
    const label = USER.exec(line) ?? ASSISTANT.exec(line);
    const isLog = LOG_LINE.test(line) && !new RegExp(OPENERS).test(line);
    if (label || isLog) open = undefined;
    if (isLog) continue;
    const role = USER.test(line) ? "user" : "assistant";
    if (!open) speeches.push({ role, text: "" });
    open = speeches.at(-1) as Speech;
    open.text += `${line.slice(label?.[0].length)}\n`;
    if (role === "user") open = undefined;
  }
  return speeches
    .map(({ role, text }) => ({ role, text: withoutIndent(text).trim() }))
    .filter(({ text }) => text);
}

/** Agents indent an answer's lines under its bullet, and four spaces would make them a code block. */
const withoutIndent = (text: string): string => text.replace(/^[ \t]+(?=[<[{])/gm, "");

/** The calls that a known format reads in a text. */
export function findWrittenCalls(text: string): ToolCall[] {
  const calls = formats.flatMap((format) =>
    [...text.matchAll(new RegExp(anyOf(format.callOpeners), "g"))]
      .slice(0, MAX_TRIES)
      .filter(({ index }) => format.recognise.output?.test(text.slice(index, index + 200)))
      .flatMap(({ index }) => parseOutput(format, text.slice(index, index + MAX_CALL_LENGTH)).reply.calls),
  );
  return calls.filter(({ name }) => /^[\w.:-]+$/.test(name));
}

const NAME_IN_MARKUP =
  /<(?:[^\s<>]*(?:function|invoke|tool|tool_call|tool_use))(?:=|\s+name=)["']?([\w.-]+)|<tool_name>([\w.-]+)|"name"\s*:\s*"([\w.-]+)"\s*,\s*"(?:arguments|parameters|input|args)"\s*:(?!\s*\{\s*"(?:type|properties)")|to=functions\.([\w-]+)/g;
const KEY_IN_MARKUP = /<[^\s<>]*(?:param|parameter|arg)(?:=|\s+name=)["']?([\w.-]+)/g;

/** The tools that a text tries to call, each with the parameters that it may have. */
export function findNamedTools(text: string): Map<string, string[]> {
  const keys = [...text.matchAll(KEY_IN_MARKUP)].map(([, key = ""]) => key);
  const named = [...text.matchAll(NAME_IN_MARKUP)].map((found): [string, string[]] => [
    found.slice(1).join(""),
    keys,
  ]);
  const read = findWrittenCalls(text).map(({ name, arguments: values }): [string, string[]] => [
    name,
    Object.keys(asObject(tryParseJson(values))),
  ]);
  return new Map([...named, ...read]);
}

/** Words of the markup itself, which no client gives a tool as its name. */
const WRAPPER_NAME = /^(?:tool_?calls?|function_?calls?|functions?|tool_use)$/;

/** The tool that was meant, where a call only wraps another. */
export function findWrappedName({ name, arguments: text }: ToolCall): string | undefined {
  const values = tryParseJson(text);
  if (!WRAPPER_NAME.test(name) || !isObject(values)) return undefined;
  return [values.name, values.tool, values.tool_name, values.function, values.id].map(asString).find(Boolean);
}
