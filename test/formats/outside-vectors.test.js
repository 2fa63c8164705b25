// An independent check of the parsers: outputs and replies from the tests of llama.cpp and Ollama.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, it } from "vitest";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { parseOutput } from "../../src/formats/parser.ts";
import { reference } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

/** For vectors that name no format, by the part of their id before the colon. Any other part names a template. */
const FORMAT_BY_ORIGIN = {
  "ByteDance-Seed-OSS": "seed-oss",
  "MiniMax-M3": "minimax-m3",
  "cogito_test.go": "deepseek-r1",
  "functiongemma_test.go": "functiongemma",
  "glimmer_test.go": "muse-glimmer",
  "olmo3_test.go": "olmo3",
  "olmo3_think_test.go": "olmo3",
};

// Where we differ on vectors that name no format. These verdicts are model-labelled.

/** The reading is open, or the output is malformed, so no server is held to our reading. */
const FAIR = [
  "MiniMax-M3:5303", // Tags under a schema that allows both text and an object.
  "glimmer_test.go:234#140", // This and the next three: a token inside a tool's name.
  "glimmer_test.go:274#141",
  "glimmer_test.go:274#142",
  "glimmer_test.go:274#143",
  "glimmer_test.go:657#379", // Text with no header.
];
/** The expected reply follows from the engine or its settings, not from the format. */
const QUIRKS = [
  "cogito_test.go:230#6", // Ollama strips the markers of a tool's result.
  "cogito_test.go:354#14", // It looks for no call in this setting.
  "glimmer_test.go:55#135", // It drops reasoning when thinking is off.
  "glimmer_test.go:547#161", // It keeps a call of an undeclared tool as text.
  "CohereForAI-c4ai-command-r-plus-tool_use:5386", // The output repeats the last token of the prompt.
];
/** Templates that have no calls, or from which no format is known without a server to render them. */
const WITHOUT_FORMAT = /^(?:google-gemma-2-2b-it|openbmb-MiniCPM5-1B|(?:unsloth-)?Apriel-)/;

const findOrigin = ({ id }) => id.split(":")[0];

function loadVectors() {
  const lines = readFileSync(join(reference.path, "outside-vectors.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

function findFormat(vector) {
  const origin = findOrigin(vector);
  const id = vector.format ?? FORMAT_BY_ORIGIN[origin];
  if (id) return builtinFormats.get(id);
  const file = ["templates", "more-templates"]
    .map((folder) => join(reference.path, folder, `${origin}.jinja`))
    .find(existsSync);
  return builtinFormats.recognise({ template: readFileSync(file, "utf8") });
}

/** Two of Ollama's parsers start inside the thinking, which their vectors do not record. */
function opensThinking(vector) {
  const origin = findOrigin(vector);
  if (origin === "cogito_test.go") return vector.expected.reasoning !== "";
  return origin === "olmo3_think_test.go" || vector.thinking_open;
}

const read = (vector) =>
  parseOutput(findFormat(vector), vector.output, {
    tools: vector.tools,
    thinkingOpen: opensThinking(vector),
  });

/** Engines differ in the whitespace that they keep around text. */
const trimmed = ({ content, reasoning }, calls) => ({
  content: content.trim(),
  reasoning: reasoning.trim(),
  calls,
});

function agrees(vector) {
  const { reply, malformations } = read(vector);
  const { expected } = vector;
  if (expected.error) return reply.calls.length === 0 && malformations.length > 0;
  const calls = reply.calls.map(({ name, arguments: text }) => ({ name, arguments: JSON.parse(text) }));
  return isDeepStrictEqual(trimmed(reply, calls), trimmed(expected, expected.calls));
}

const listMisread = (vectors) => vectors.filter((vector) => !agrees(vector)).map(({ id }) => id);

describeWith([reference], "outputs from other engines' tests", () => {
  it("are read as expected where they name a format, but for quirks and fair differences", () => {
    const vectors = loadVectors().filter(({ format, verdict }) => format && !/^(?:quirk|fair)/.test(verdict));
    expect(listMisread(vectors)).toEqual([]);
    expect(vectors).toHaveLength(482);
  });

  it("are read as expected where they name none, but for those listed", () => {
    const vectors = loadVectors().filter(
      ({ format, id }) => !format && !WITHOUT_FORMAT.test(id) && ![...FAIR, ...QUIRKS].includes(id),
    );
    expect(listMisread(vectors)).toEqual([]);
    expect(vectors).toHaveLength(141);
  });

  it.each(FAIR)("%s is read otherwise, in a way that no server is held to", (id) => {
    const vector = loadVectors().find((each) => each.id === id);
    const { ambiguities, malformations } = read(vector);
    expect(agrees(vector)).toBe(false);
    expect([...ambiguities, ...malformations.filter(({ intentClear }) => !intentClear)]).not.toEqual([]);
  });
});
