// The requests on which a template and its changed forms are rendered, without a server.
import { type PastMessage, readHistory } from "../../../core/history.js";
import { declaredTools, type Tool } from "../../../core/request.js";
import type { RenderRequest } from "../../../oracle/rendering.js";
import { type JsonObject, tryParseJson } from "../../../util/json.js";

const OPENING = [
  { role: "system", content: "You keep a garden's diary." },
  { role: "user", content: "Note that the beans are up." },
];

/** It has each kind of schema that a template may treat in its own way. */
const NOTE_TOOL = {
  type: "function",
  function: {
    name: "add_note",
    description: "Adds a note to the diary.",
    parameters: {
      type: "object",
      properties: {
        text: { type: "string", description: "What was seen." },
        weather: { type: "string", enum: ["dry", "wet"] },
        beds: { type: "array", items: { type: "integer" }, description: "The numbers of the beds." },
        place: { type: "object", properties: { row: { type: "number" } }, required: ["row"] },
        extras: { type: "object", description: "Anything else." },
      },
      required: ["text"],
    },
  },
};

const CALL = { name: "add_note", arguments: '{"text":"The beans are up."}' };
const TOOL_LOOP = [
  ...OPENING,
  {
    role: "assistant",
    content: "",
    reasoning_content: "The diary should have it.",
    tool_calls: [{ id: "call00001", type: "function", function: CALL }],
  },
  { role: "tool", tool_call_id: "call00001", content: "Noted." },
];
const LATER_TURN = [
  ...TOOL_LOOP,
  { role: "assistant", content: "It is in the diary." },
  { role: "user", content: "Thank you." },
];

/** As servers hand it to a template: with its text joined, and its arguments parsed. */
function toTemplateMessage({ role, text, reasoning, calls, answers }: PastMessage): JsonObject {
  const toolCalls = calls.map(({ id, name, arguments: given }) => ({
    id,
    type: "function",
    function: { name, arguments: tryParseJson(given) ?? given },
  }));
  return {
    role,
    content: text,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: toolCalls }),
    ...(answers !== undefined && { tool_call_id: answers }),
  };
}

export interface Probe {
  history: PastMessage[];
  tools: Tool[];
  request: RenderRequest;
}

function toProbe(chat: JsonObject): Probe {
  const history = readHistory(chat);
  const tools = declaredTools(chat);
  const request = {
    messages: history.map(toTemplateMessage),
    tools: tools.map(({ name, description = "", parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
    addGenerationPrompt: true,
    variables: {},
  };
  return { history, tools, request };
}

export const HEALTHY_PROBES = [OPENING, TOOL_LOOP, LATER_TURN]
  .map((messages) => toProbe({ messages, tools: [NOTE_TOOL] }))
  .concat(toProbe({ messages: OPENING }));

/** Only the part of a request in which something is lost, since it is rendered hundreds of times. */
export const probeOfTools = (tools: JsonObject[]): Probe => toProbe({ messages: OPENING, tools });

export const probeOfMessages = ({ messages = [] }: JsonObject): Probe =>
  toProbe({ messages, tools: [NOTE_TOOL] });
