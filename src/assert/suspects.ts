// The parts of a request that a server's error points at, by its words alone.
import { DIALECTS } from "../apis/dialects.js";
import type { Culprit } from "../core/culprit.js";
import type { ErrorTopic, ServerError } from "../core/engine-traits.js";
import { asArray, asObject, asString, type Json, type JsonObject, objectsIn } from "../util/json.js";
import { memberPath } from "./diff.js";
import { wholeName } from "./markers.js";
import type { RuleContext } from "./rule-context.js";
import { listToolSchemas } from "./schema-nodes.js";

const KNOWN_ROLES = ["system", "user", "assistant", "tool"];
const INSTRUCTION_ROLES = ["system", "developer"];
/** In some Jinja engines, a key with one of these names hides the method of that name. */
const METHOD_NAMES = ["items", "keys", "values", "get"];
/** These hold the conversation, or are in every request, so an error that mentions one does not single it out. */
const NO_SETTINGS = ["messages", "input", "system", "instructions", "tools", "model", "stream"];

interface PlacedMessage {
  path: string;
  role: string;
  message: JsonObject;
}

interface Sent {
  request: JsonObject;
  turns: PlacedMessage[];
  /** The API has a field of its own for the system prompt, and the request uses it. */
  hasSystemField: boolean;
  template?: string;
}

function readSent({ subject, observed }: RuleContext): Sent {
  const request = subject.native ?? subject.request;
  const { turnsField } = DIALECTS[subject.api].edits;
  const turns = objectsIn(request[turnsField]).map((message, index) => ({
    path: `${turnsField}[${index}]`,
    role: asString(message.role),
    message,
  }));
  const hasSystemField = Boolean(request.system || request.instructions);
  return { request, turns, hasSystemField, template: observed.template };
}

const namingTurn = (turn: PlacedMessage | undefined, what: (role: string) => string): Culprit[] =>
  turn ? [{ path: turn.path, label: `${turn.path}, ${what(turn.role)}` }] : [];

const listCalls = ({ message }: PlacedMessage): JsonObject[] =>
  [...objectsIn(message.tool_calls), ...objectsIn(message.content)].filter(
    (part) => part.function !== undefined || part.type === "tool_use",
  );

const holdsMedia = (value: Json | undefined): boolean =>
  objectsIn(value).some((part) => /image|audio/.test(asString(part.type)) || holdsMedia(part.content));

function findHiddenMethods({ request, template }: Sent): Culprit[] {
  const called = METHOD_NAMES.filter((name) => template?.includes(`.${name}(`) ?? true);
  return listToolSchemas(request).flatMap(({ tool, ...node }) =>
    called
      .filter((name) => Object.hasOwn(asObject(node.schema.properties), name))
      .map((name) => ({
        path: `${node.path}.properties.${name}`,
        label: `the property ${name} of ${tool}`,
        tool,
      })),
  );
}

const BY_TOPIC: Record<ErrorTopic, (sent: Sent) => Culprit[]> = {
  "no-user-message": () => [],
  "late-instructions": ({ turns, hasSystemField }) =>
    namingTurn(
      turns.find(({ role }, index) => INSTRUCTION_ROLES.includes(role) && (index > 0 || hasSystemField)),
      (role) => `a ${role} message after the start`,
    ),
  instructions: ({ turns }) =>
    namingTurn(
      turns.find(({ role }) => INSTRUCTION_ROLES.includes(role)),
      (role) => `a ${role} message`,
    ),
  "repeated-role": ({ turns }) =>
    namingTurn(
      turns.find(({ role }, index) => role && role !== "tool" && role === turns[index - 1]?.role),
      (role) => `a second ${role} message in a row`,
    ),
  "unknown-role": ({ turns }) =>
    namingTurn(
      turns.find(({ role }) => role && !KNOWN_ROLES.includes(role)),
      (role) => `with the role ${role}`,
    ),
  "parallel-calls": ({ turns }) =>
    namingTurn(
      turns.find((turn) => listCalls(turn).length > 1),
      () => "which makes several calls",
    ),
  "call-id": ({ turns }) =>
    namingTurn(
      turns.find((turn) => listCalls(turn).some(({ id }) => !/^[a-z\d]{9}$/i.test(asString(id)))),
      () => "by the id of its call",
    ),
  media: ({ turns }) =>
    namingTurn(
      turns.find(({ message }) => holdsMedia(message.content) || holdsMedia(message.output)),
      () => "which holds an image or a sound",
    ),
  "tool-type": ({ request }) =>
    asArray(request.tools).flatMap((tool, index) => {
      const type = asString(asObject(tool).type);
      const path = `tools[${index}]`;
      return type && type !== "function" ? [{ path, label: `${path}, of the type ${type}` }] : [];
    }),
  "hidden-method": findHiddenMethods,
};

const hasWord = (text: string, word: string): boolean =>
  word !== "" && new RegExp(wholeName([word]), "i").test(text);

/** A plain word such as `effort` can be in an error by chance, so its value must be there too. */
function isMentioned(text: string, name: string, value: Json | undefined): boolean {
  if (name.includes("_") && hasWord(text, name)) return true;
  const hasValue = (typeof value === "string" || typeof value === "number") && hasWord(text, String(value));
  return hasValue && hasWord(text, name.replaceAll("_", " "));
}

function findNamedSettings(request: JsonObject, text: string): Culprit[] {
  const paths = Object.entries(request)
    .filter(([name]) => !NO_SETTINGS.includes(name))
    .flatMap(([name, value]) => {
      const inner = Object.entries(asObject(value))
        .filter(([key, each]) => isMentioned(text, key, each))
        .map(([key]) => memberPath(name, key));
      return inner.length === 0 && isMentioned(text, name, value) ? [name] : inner;
    });
  return paths.map((path) => ({ path, label: path }));
}

export function findSuspects(context: RuleContext, { topic, gist, kind }: ServerError): Culprit[] {
  // These errors quote the model, or are about the whole request.
  if (["output-parse", "stream-diff", "context-size", "tools-disabled"].includes(kind)) return [];
  const sent = readSent(context);
  return topic ? BY_TOPIC[topic](sent) : findNamedSettings(sent.request, gist);
}
