// Where the layers view lights a tool or a message in a prompt.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { missingDefinitions } from "../../src/assert/audit/definitions.ts";
import { missingTurns } from "../../src/assert/audit/past-turns.ts";
import { readHistory } from "../../src/core/history.ts";
import { declaredTools } from "../../src/core/request.ts";
import { localRenderer } from "../../src/oracle/local-renderer.ts";
import { findPromptLocations } from "../../src/report/viewer/analysis/prompt-locations.ts";
import { alphanumeric } from "../../src/util/text.ts";
import { templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

const tool = (name, description, properties) => ({
  type: "function",
  function: {
    name,
    description,
    parameters: { type: "object", properties, required: Object.keys(properties) },
  },
});
const city = { type: "string", description: "City name" };
const TOOLS = [
  tool("get_weather", "Get the weather in a city.", { city }),
  tool("get_time", "Get the local time in a city.", {
    city,
    zone: { type: "string", description: "Time zone" },
  }),
  tool("read", "Read a file", { path: { type: "string", description: "Where it lies" } }),
];
const SYSTEM =
  "You are an agent.\nTools:\n- read: Read a file\n- get_time: Get the local time in a city.\nBe brief.";

const conversation = (args) => [
  { role: "system", content: SYSTEM },
  { role: "user", content: "Time in Oslo?" },
  {
    role: "assistant",
    content: "",
    tool_calls: [{ id: "aaaaaaaa1", type: "function", function: { name: "get_time", arguments: args } }],
  },
  { role: "tool", tool_call_id: "aaaaaaaa1", name: "get_time", content: "Five past two" },
];
const REQUEST = { tools: TOOLS, messages: conversation('{"city":"Oslo"}') };

const litTexts = (request, prompt) =>
  findPromptLocations(request, prompt).map(({ range }) => range && prompt.slice(...range));

it("lights each tool's own definition where descriptions come before names, and not the system prompt's list", () => {
  const definitions = [
    "// Get the weather in a city.\ntype get_weather = (_: {\n// City name\ncity: string,",
    "// Get the local time in a city.\ntype get_time = (_: {\n// City name\ncity: string,\n// Time zone\nzone: string,",
    "// Read a file\ntype read = (_: {\n// Where it lies\npath: string,",
  ];
  const prompt = `<s>${SYSTEM}\n\n${definitions.join("\n}) => any;\n\n")}\n}) => any;\n<u>Time in Oslo?`;
  expect(litTexts(REQUEST, prompt).slice(0, 4)).toEqual([...definitions, SYSTEM]);
});

it("tells apart tools that have the same description, or none", () => {
  for (const description of ["A tool", undefined]) {
    const tools = ["first", "second", "third"].map((name) => tool(name, description, { city }));
    const lines = tools.map((each) => JSON.stringify(each.function));
    expect(litTexts({ tools, messages: [] }, `Tools:\n${lines.join("\n")}\nGo.`)).toEqual(lines);
  }
});

it("calls a tool missing only where the audit does", () => {
  const defined = (...indexes) => indexes.map((index) => JSON.stringify(TOOLS[index])).join("\n");
  const missingIn = (prompt) =>
    findPromptLocations(REQUEST, prompt)
      .slice(0, 4)
      .map(({ missing }) => missing);
  expect(missingIn(`${defined(0, 1, 2)}\n${SYSTEM}`)).toEqual([false, false, false, false]);
  expect(missingIn(defined(0, 2))).toEqual([false, true, false, true]);
  expect(missingIn(SYSTEM)).toEqual([true, true, true, false]);
});

describeWith([templates], "on each publisher's template", () => {
  it("every tool has its own definition, and nothing is missing that the audit finds", () => {
    const [tools, history] = [declaredTools(REQUEST), readHistory(REQUEST)];
    let checked = 0;
    for (const name of readdirSync(templates.path).filter((file) => file.endsWith(".jinja"))) {
      const render = localRenderer(readFileSync(join(templates.path, name), "utf8"));
      const messages = conversation({ city: "Oslo" });
      const { text: prompt } = render({ messages, tools: TOOLS, addGenerationPrompt: true, variables: {} });
      if (prompt === undefined) continue;
      const letters = alphanumeric(prompt);
      const locations = findPromptLocations(REQUEST, prompt);
      if (missingTurns(history, prompt, letters).length === 0)
        expect
          .soft(
            locations.slice(-2).filter(({ range }) => !range),
            name,
          )
          .toEqual([]);
      if (missingDefinitions(tools, history, prompt, letters).length > 0) continue;
      checked++;
      const lit = litTexts(REQUEST, prompt).slice(0, TOOLS.length);
      const owners = ["get_weather", "get_time", "Time zone", "Where it lies", "Be brief"].map((text) =>
        [...lit.keys()].filter((index) => lit[index]?.includes(text)),
      );
      expect.soft(owners, name).toEqual([[0], [1], [1], [2], []]);
      expect
        .soft([lit[0], lit[1]], name)
        .toEqual([expect.stringContaining("City name"), expect.stringContaining("City name")]);
    }
    expect(checked).toBeGreaterThan(10);
  });
});
