// Chooses the few short requests that stand for an agent on a live server.
import { DIALECTS } from "../../../apis/dialects.js";
import { PROFILES } from "../../../cases/profiles/cases.js";
import { readHistory } from "../../../core/history.js";
import { declaredTools, readTool, readToolChoice, type Tool } from "../../../core/request.js";
import { groupBy } from "../../../util/group-by.js";
import { asObject, type JsonObject, objectsIn, stringifyJson } from "../../../util/json.js";
import type { TestRequest } from "../question.js";
import { KEYWORD_NAMES } from "./prompt-parts.js";
import { keepingTools, shorten, withTask } from "./shortening.js";

/** In characters of JSON. Each leaves enough of the allowance to send all again with a remedy. */
const MOST_OF_SCHEMAS = 14_000;
const MOST_OF_TURNS = 12_000;

const READ = {
  task: "read the file /project/start.txt.",
  names: [/read|view/i, /shell|bash|exec|terminal/i],
};
const EDIT = {
  task: 'change the file /project/total.py. Replace the text `    return "none"` with `    return f"{n}"`.',
  names: [/edit|replace|patch/i, /write/i, /shell|bash|exec|terminal/i],
};

interface ShortRequests {
  /** All of the agent's tools, and no history. */
  schemas: TestRequest;
  /** Its first turns, with one tool. */
  smallest: TestRequest;
  /** Its kinds of history. */
  turns: TestRequest[];
  /** The history that has the most kinds of part, with a tool of each kind. */
  audited: TestRequest;
  calls: TestRequest[];
  /** It stands for the size of the first request, and is never sent. */
  context: TestRequest;
}

export const asChat = ({ data }: TestRequest): JsonObject =>
  DIALECTS[data.api ?? "chat"].meaning(data.request);

const sizeOf = (value: unknown): number => stringifyJson(value).length;

const withRequest = (test: TestRequest, request: JsonObject): TestRequest => ({
  ...test,
  data: { ...test.data, request },
});

function renamed(test: TestRequest, name: string, title: string): TestRequest {
  return { ...test, data: { ...test.data, id: test.data.id.replace(/\/[^/]*$|$/, `/${name}`), title } };
}

/** As many as fit, in their order. */
function takeFitting<T>(items: readonly T[], most: number, measure: (item: T) => number): T[] {
  let size = 0;
  return items.filter((item) => {
    if (size + measure(item) > most) return false;
    size += measure(item);
    return true;
  });
}

/** With the tools that its history calls or that it demands, and these. */
function withFewTools(test: TestRequest, others: readonly string[]): TestRequest {
  const chat = asChat(test);
  const called = readHistory(chat).flatMap(({ calls }) => calls.map(({ name }) => name));
  const kept = [...called, ...(readToolChoice(chat).only ?? []), ...others];
  return withRequest(
    test,
    keepingTools(test.data.request, (name) => kept.includes(name)),
  );
}

function findTool(tools: Tool[], known: string | undefined, { names }: typeof READ): string | undefined {
  const all = tools.map(({ name }) => name);
  if (known && all.includes(known)) return known;
  return names.flatMap((pattern) => all.filter((name) => pattern.test(name)))[0];
}

function askForCall(first: TestRequest, kind: string, tool: string, task: string): TestRequest {
  const { api = "chat", request } = first.data;
  const asking = withRequest(first, withTask(api, request, `Use the ${tool} tool to ${task}`));
  const { data, ...rest } = renamed(withFewTools(asking, [tool]), `${kind}-call`, `A call to ${tool}`);
  return { ...rest, data: { ...data, expect: { tool_calls: [{ name: tool }] } } };
}

/** Servers and templates treat these otherwise: a tool that is no plain function, and a parameter named like a keyword. */
function listUnusualTools(test: TestRequest): string[] {
  const tools = declaredTools(asChat(test)).toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const typeOf = ({ name }: Tool): string => {
    const holds = (tool: JsonObject) =>
      [tool, ...objectsIn(tool.tools)].some((each) => readTool(each).name === name);
    return String(objectsIn(test.data.request.tools).find(holds)?.type ?? "function");
  };
  const smallestOfEachType = [...groupBy(tools, typeOf)].flatMap(([type, [smallest]]) =>
    type === "function" ? [] : [smallest],
  );
  const hasKeywordName = ({ parameters }: Tool): boolean =>
    KEYWORD_NAMES.some((name) => Object.hasOwn(asObject(parameters.properties), name));
  const plain = tools.filter((tool) => typeOf(tool) === "function");
  return [...smallestOfEachType, plain.find(hasKeywordName)].flatMap((tool) => tool?.name ?? []);
}

function countKindsOfPart(test: TestRequest): number {
  const chat = asChat(test);
  const history = readHistory(chat);
  const kinds = new Set(history.map(({ role }) => role)).size;
  return declaredTools(chat).length === 0 ? 0 : kinds + Number(history.some(({ reasoning }) => reasoning));
}

/** Its only message is the user's, so that a remedy for the roles does not have it sent again. */
function withAllTools(first: TestRequest): TestRequest {
  const { api = "chat", request } = first.data;
  const tools = declaredTools(asChat(first));
  const fitting = takeFitting(tools, MOST_OF_SCHEMAS, sizeOf);
  const leftOut = tools.filter((tool) => !fitting.includes(tool)).map(({ name }) => name);
  const plain = { ...request, [DIALECTS[api].edits.turnsField]: [{ role: "user", content: "Hi" }] };
  const test = withRequest(
    first,
    keepingTools(plain, (name) => !leftOut.includes(name)),
  );
  const unsent = `the server takes the ${leftOut.length} of its ${tools.length} tools that were not sent`;
  return {
    ...renamed(test, "first-request", "All tools"),
    presumes: leftOut.length > 0 ? unsent : undefined,
  };
}

/** `first` is one of `own`. */
export function chooseShortRequests(own: readonly TestRequest[], first: TestRequest): ShortRequests {
  const toShort = (test: TestRequest): TestRequest => {
    const { expect, api = "chat", request, ...data } = test.data;
    return { ...test, data: { ...data, api, request: shorten(api, request) } };
  };
  const opening = renamed(toShort(first), "opening", "The first turns");
  const tools = declaredTools(asChat(opening));
  const profile = first.data.client && PROFILES[first.data.client];
  const read = findTool(tools, profile?.read("").name, READ);
  const edit = findTool(tools, profile?.edit("", "", "").name, EDIT);
  const usual = read ?? tools[0]?.name;
  const few = usual === undefined ? [] : [usual];

  // A model that never makes two calls in a turn is never sent two, and its template need not take them.
  const later = own
    .filter((test) => test !== first && !test.data.id.endsWith("/parallel-calls"))
    .map(toShort);
  const sizeWhenSent = (test: TestRequest): number => sizeOf(withFewTools(test, few).data.request);
  const fitting = takeFitting(later, MOST_OF_TURNS, sizeWhenSent);
  const [richest = opening] = [opening, ...fitting].toSorted(
    (a, b) => countKindsOfPart(b) - countKindsOfPart(a),
  );
  const unsent = later.length - fitting.length;
  return {
    schemas: withAllTools(opening),
    smallest: withFewTools(opening, few),
    turns: fitting.filter((test) => test !== richest).map((test) => withFewTools(test, few)),
    audited: {
      ...withFewTools(richest, [...few, ...listUnusualTools(richest)]),
      presumes:
        unsent > 0 ? `the server takes ${unsent} of its requests that were too long to send` : undefined,
    },
    context: renamed(opening, "context", "Room to work"),
    calls: [
      ...(usual ? [askForCall(opening, "read", usual, read ? READ.task : "do anything that it can.")] : []),
      ...(edit ? [askForCall(opening, "edit", edit, EDIT.task)] : []),
    ],
  };
}
