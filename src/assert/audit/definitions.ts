// The second conversion: tool definitions to prompt.
import type { Fault } from "../../core/fault.js";
import type { PastMessage } from "../../core/history.js";
import type { Tool } from "../../core/request.js";
import { asArray, asObject, asString, isObject, type JsonObject, stringifyJson } from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { GAPS, type Gap, gapIn } from "./gap.js";

/** Whether a name stands in the text as a word of its own. */
function names(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1))
    if (!/\w/.test(text.charAt(at + name.length))) return true;
  return (
    name === "" || (/[^\x20-\x7e]|[<>&'"\\]/.test(name) && alphanumeric(text).includes(alphanumeric(name)))
  );
}

function* parametersOf(
  schema: JsonObject,
  path: string,
): Generator<[path: string, key: string, schema: JsonObject]> {
  for (const [key, value] of Object.entries(asObject(schema.properties))) {
    const parameter = asObject(value);
    yield [`${path}.${key}`, key, parameter];
    yield* parametersOf(asObject(parameter.items ?? parameter), `${path}.${key}`);
  }
}

const SCHEMA_IN_BRACES = /parameters["']?:\s*\{[^{}]{0,200}?properties["']?:\s*\{/;

/** Whether the template writes each parameter as `name: {...}`. The request's own text may look like that too. */
function writesSchemasInBraces(tools: Tool[], history: PastMessage[], prompt: string): boolean {
  if (!SCHEMA_IN_BRACES.test(prompt)) return false;
  const ownTexts = [
    ...tools.flatMap(({ description = "", parameters }) => [description, stringifyJson(parameters)]),
    ...history.flatMap(({ text, reasoning, calls }) => [
      text,
      reasoning,
      ...calls.map((call) => call.arguments),
    ]),
  ];
  const count = (text: string): number => text.split(SCHEMA_IN_BRACES).length - 1;
  return count(prompt) > ownTexts.reduce((sum, text) => sum + count(text), 0);
}

/** A name such as `description` or `type` is in any prompt, and so is one that only `required` still lists. */
const definesInBraces = (prompt: string, key: string): boolean =>
  !/^[\w-]+$/.test(key) || new RegExp(`${key}["']?:\\s*\\{`).test(prompt);

/** The history may name or even describe a tool that the prompt never defines. */
function listsNone(
  tools: Tool[],
  absent: Tool[],
  history: PastMessage[],
  prompt: string,
  shows: (text?: string) => boolean,
): boolean {
  const mentioned = ({ name }: Tool): boolean =>
    history.some(({ text, calls }) => text.includes(name) || calls.some((call) => call.name === name));
  const present = tools.filter((tool) => !absent.includes(tool));
  if (!present.every(mentioned)) return false;
  if (absent.length === 0 && /parameters|properties|string|object/i.test(prompt)) return false;
  const said = alphanumeric(history.map(({ text }) => text).join(""));
  return !present.some(
    ({ description }) => description && shows(description) && !said.includes(alphanumeric(description)),
  );
}

export function missingDefinitions(
  tools: Tool[],
  history: PastMessage[],
  prompt: string,
  normalizedPrompt: string,
): Gap[] {
  const shows = (text: string | undefined): boolean => normalizedPrompt.includes(alphanumeric(text ?? ""));
  const absent = tools.filter((tool) => !names(prompt, tool.name));
  if (tools.length > 0 && listsNone(tools, absent, history, prompt, shows))
    return [gapIn("tools", GAPS.noTools, tools.map(({ name }) => name).join(", "))];

  const inBraces = writesSchemasInBraces(tools, history, prompt);
  return tools.flatMap((tool, index): Gap[] => {
    const gap = (grave: boolean, fault: Fault, text: string): Gap => ({
      ...gapIn(`tools[${index}]`, fault, text),
      grave,
    });
    if (absent.includes(tool)) return [gap(true, GAPS.tool({ name: tool.name }), tool.name)];

    const required = asArray(tool.parameters.required);
    const lacked = Object.entries(asObject(tool.parameters.properties))
      .filter(
        ([key, schema]) =>
          !names(prompt, key) || (inBraces && isObject(schema) && !definesInBraces(prompt, key)),
      )
      .map(([key]) => key);
    const worst = lacked.find((key) => required.includes(key)) ?? lacked[0];
    if (worst !== undefined) {
      const fault = GAPS.parameter({ name: `${tool.name}.${worst}` });
      return [{ ...gap(true, fault, worst), failsAnyCase: required.includes(worst) }];
    }

    if (!shows(tool.description))
      return [gap(false, GAPS.description({ name: tool.name }), tool.description ?? "")];
    for (const [path, key, { description }] of parametersOf(tool.parameters, tool.name)) {
      if (!names(prompt, key)) return [gap(false, GAPS.parameter({ name: path }), key)];
      if (!shows(asString(description)))
        return [gap(false, GAPS.description({ name: path }), asString(description))];
    }
    return [];
  });
}
