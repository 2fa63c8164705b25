import { describe, expect, it } from "vitest";
import { RequestAdapter } from "../../src/recorder/adapters/adapt.ts";
import { parseAsWritten, stringifyJson } from "../../src/util/json.ts";

const adapter = new RequestAdapter({ adapters: ["rename-parameters"] });
const TEXT = { type: "string", description: "Some text." };
const SCHEMA = {
  type: "object",
  properties: {
    description: TEXT,
    description_: TEXT,
    steps: { type: "array", items: { $ref: "#/$defs/step" } },
    again: { $ref: "#/properties/description" },
    data: { type: "object" },
  },
  required: ["description"],
  $defs: { step: { anyOf: [{ properties: { type: { type: "number" } } }, { type: "null" }] } },
};
const OWN =
  '{"description":"a","description_":"b","steps":[{"type":1.0},null],"data":{"type":"kept","type_":2}}';
const OTHER = OWN.replace('"description"', '"description__"').replace('"type":1.0', '"type_":1.0');

const ask = { role: "user", content: "Go." };
const chat = (parameters, args) => ({
  tools: [{ type: "function", function: { name: "plan", parameters } }],
  messages: [ask, { role: "assistant", tool_calls: [{ function: { name: "plan", arguments: args } }] }],
});
const REQUESTS = {
  chat,
  ollama: (parameters, args) => chat(parameters, parseAsWritten(args)),
  messages: (input_schema, args) => ({
    tools: [{ name: "plan", input_schema }],
    messages: [
      ask,
      { role: "assistant", content: [{ type: "tool_use", name: "plan", input: parseAsWritten(args) }] },
    ],
  }),
  responses: (parameters, args) => ({
    tools: [{ type: "function", name: "plan", parameters }],
    input: [ask, { type: "function_call", name: "plan", arguments: args }],
  }),
};

describe.each(Object.entries(REQUESTS))("on the %s API", (api, write) => {
  it("renames declared parameters in the schema and the history, and leaves free-form data", () => {
    const renamed = JSON.parse(
      JSON.stringify(SCHEMA)
        .replace('"description":{', '"description__":{')
        .replace('["description"]', '["description__"]')
        .replace("/description", "/description__")
        .replace('{"type":{', '{"type_":{'),
    );
    const { request, changes } = adapter.adapt(api, write(SCHEMA, OWN));
    expect(stringifyJson(request)).toBe(stringifyJson(write(renamed, OTHER)));
    expect(changes).toMatchObject([{ params: { parameters: ["description of plan", "type of plan"] } }]);
  });

  it("gives a reply's calls their own names back", () => {
    const reply = { calls: [{ name: "plan", arguments: OTHER }] };
    expect(adapter.renameArguments(api, write(SCHEMA, OWN), reply).calls[0].arguments).toBe(OWN);
  });

  it("leaves a tool without such a parameter, and a call that is no JSON", () => {
    expect(adapter.adapt(api, write({ properties: { text: TEXT } }, "{}")).changes).toEqual([]);
    const reply = { calls: [{ name: "plan", arguments: '{"description__": "cu' }] };
    expect(adapter.renameArguments(api, write(SCHEMA, OWN), reply)).toBe(reply);
  });
});
