// Where the layers view lights a tool or a message in a prompt.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { missingDefinitions } from "../../src/assert/audit/definitions.ts";
import { findLayout } from "../../src/assert/audit/layout.ts";
import { missingTurns } from "../../src/assert/audit/past-turns.ts";
import { listPromptGaps } from "../../src/assert/audit/prompt-gaps.ts";
import { firstDifference } from "../../src/assert/diff.ts";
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
  findPromptLocations({ request, prompt }).map(({ range }) => range && prompt.slice(...range));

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
    findPromptLocations({ request: REQUEST, prompt })
      .slice(0, 4)
      .map(({ state }) => state === "missing");
  expect(missingIn(`${defined(0, 1, 2)}\n${SYSTEM}`)).toEqual([false, false, false, false]);
  expect(missingIn(defined(0, 2))).toEqual([false, true, false, true]);
  expect(missingIn(SYSTEM)).toEqual([true, true, true, false]);
});

const timeIn = (city, id) => ({ id, type: "function", function: { name: "get_time", arguments: { city } } });
const [OSLO, ROME] = [timeIn("Oslo", "aaaaaaaa1"), timeIn("Rome", "aaaaaaaa2")];
const asking = (content) => ({ role: "user", content });
const calling = (calls, more) => ({ role: "assistant", content: "", tool_calls: calls, ...more });
const resultOf = ({ id }, content) => ({ role: "tool", tool_call_id: id, content });
const THOUGHT = { reasoning_content: "The clock will tell." };

const CONVERSATIONS = {
  "text beside a call": [
    asking("Time in Oslo, then Rome?"),
    ...[calling([OSLO], { content: "Checking Oslo." }), resultOf(OSLO, "14:05")],
    ...[calling([ROME]), resultOf(ROME, "14:06")],
  ],
  "parallel calls": [
    asking("Time in both?"),
    calling([OSLO, ROME]),
    resultOf(OSLO, "14:05"),
    resultOf(ROME, "14:06"),
  ],
  "repeated text": [
    ...[asking("What time is it?"), calling([OSLO], THOUGHT), resultOf(OSLO, "14:05")],
    { role: "assistant", content: "It is afternoon." },
    ...[asking("What time is it?"), calling([ROME], THOUGHT), resultOf(ROME, "14:05")],
  ],
};

const describeParts = (messages, prompt) =>
  findPromptLocations({ request: { messages }, prompt }).map(({ range, state }) =>
    state === "found" ? prompt.slice(...range) : state,
  );

it("finds a turn's text that a template writes after its results", () => {
  const prompt =
    "U Time in Oslo, then Rome? get_time{city:Oslo} get_time=14:05 Checking Oslo. get_time{city:Rome} get_time=14:06";
  expect(describeParts(CONVERSATIONS["text beside a call"], prompt)).toEqual([
    ...["Time in Oslo, then Rome?", "Checking Oslo.", "get_time{city:Oslo", "14:05"],
    ...["get_time{city:Rome", "14:06"],
  ]);
});

it("misses only the first of two equal reasonings, where the template keeps the last", () => {
  const turn = (thought, city) => `U What time is it? A ${thought} get_time{city:${city}} 14:05`;
  const prompt = `${turn("", "Oslo")} It is afternoon. ${turn(THOUGHT.reasoning_content, "Rome")}`;
  const parts = describeParts(CONVERSATIONS["repeated text"], prompt);
  expect([parts.indexOf("missing"), parts.lastIndexOf("missing"), parts.includes("unsure")]).toEqual([
    1,
    1,
    false,
  ]);
});

it("misses the one call that a template drops, and is not sure of an image or of an ambiguous text", () => {
  const prompt = "U Time in both? get_time{city:Oslo} get_time=14:05 get_time=14:06";
  expect(describeParts(CONVERSATIONS["parallel calls"], prompt).slice(1, 3)).toEqual([
    "get_time{city:Oslo",
    "missing",
  ]);
  const content = [
    { type: "text", text: "Go" },
    { type: "image_url", image_url: { url: "data:," } },
  ];
  expect(describeParts([asking(content)], "Ready, set, Go. U Go")).toEqual(["unsure", "unsure"]);
});

it.each([
  ["get_time{city:Oslo} get_time=14:05 get_time=14:06", "missing"],
  ["get_time{city:Oslo} get_time{city:Rome} 14:05 14:06", "get_time{city:Rome"],
])("does not take reasoning that names two calls for them, in %s", (rest, second) => {
  const reasoning_content = "Use get_time on Oslo, then on Rome.";
  const messages = CONVERSATIONS["parallel calls"].with(1, calling([OSLO, ROME], { reasoning_content }));
  expect(describeParts(messages, `U Time in both? ${reasoning_content} ${rest}`)[3]).toBe(second);
});

/** The offset of each part's own text in the prompt, or -1, from a rendering in which only that part differs. */
function findTrueStarts(render, messages, prompt) {
  const changes = messages.flatMap((message, at) => {
    const changed = (members) => render(messages.with(at, { ...message, ...members })) ?? prompt;
    const texts = ["reasoning_content", "content"].filter((field) => message[field]);
    const calls = message.tool_calls ?? [];
    return [
      ...texts.map((field) => changed({ [field]: `Z${message[field].slice(1)}` })),
      ...calls.map(({ id }, index) => changed({ tool_calls: calls.with(index, timeIn("Zurich", id)) })),
    ];
  });
  return changes.map((other) => (other === prompt ? -1 : firstDifference(prompt, other)));
}

describeWith([templates], "on each publisher's template", () => {
  it.each(Object.entries(CONVERSATIONS))(
    "each part of %s marks itself, and is missing as the audit says",
    (_, messages) => {
      const request = { messages, tools: TOOLS };
      let checked = 0;
      for (const name of readdirSync(templates.path).filter((file) => file.endsWith(".jinja"))) {
        const template = readFileSync(join(templates.path, name), "utf8");
        const renderer = localRenderer(template);
        const render = (each) =>
          renderer({ messages: each, tools: TOOLS, addGenerationPrompt: true, variables: {} }).text;
        const prompt = render(messages);
        if (prompt === undefined) continue;
        checked++;
        const starts = findTrueStarts(render, messages, prompt);
        const gaps = listPromptGaps(declaredTools(request), readHistory(request), prompt);
        for (const layout of [findLayout(request, template), undefined]) {
          const parts = findPromptLocations({ request, prompt, layout }).slice(TOOLS.length);
          const isWrong = ({ state, range }, at) =>
            state === "missing"
              ? starts[at] >= 0
              : state === "found" && !(range[0] <= starts[at] && starts[at] < range[1]);
          expect.soft(parts.filter(isWrong), `${name} ${layout}`).toEqual([]);
          const lacking = parts
            .filter(({ state }) => state === "missing")
            .map(({ path }) => `request.${path}`);
          const audited = gaps.filter(({ fault }) => /^(call|result|argument)-missing$/.test(fault.code));
          expect.soft(lacking, name).toEqual(expect.arrayContaining(audited.map((gap) => gap.in)));
          if (layout)
            expect
              .soft(
                parts.filter(({ state }, at) => state === "unsure" && starts[at] >= 0),
                name,
              )
              .toEqual([]);
        }
      }
      expect(checked).toBeGreaterThan(10);
    },
  );

  it("every tool has its own definition, and nothing is missing that the audit finds", () => {
    const [tools, history] = [declaredTools(REQUEST), readHistory(REQUEST)];
    let checked = 0;
    for (const name of readdirSync(templates.path).filter((file) => file.endsWith(".jinja"))) {
      const render = localRenderer(readFileSync(join(templates.path, name), "utf8"));
      const messages = conversation({ city: "Oslo" });
      const { text: prompt } = render({ messages, tools: TOOLS, addGenerationPrompt: true, variables: {} });
      if (prompt === undefined) continue;
      const letters = alphanumeric(prompt);
      const locations = findPromptLocations({ request: REQUEST, prompt });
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
