// The viewer's reasoning, apart from the browser.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { builtinFormats, parseOutput, toMessage } from "../../dist/index.js";
import { callValue } from "../../src/core/expectation.ts";
import { findFaultInArguments } from "../../src/report/viewer/analysis/argument-faults.ts";
import { changesBetween } from "../../src/report/viewer/analysis/changes.ts";
import { commandsFor } from "../../src/report/viewer/analysis/commands.ts";
import { comparedRows } from "../../src/report/viewer/analysis/compared-rows.ts";
import { findPromptLocations } from "../../src/report/viewer/analysis/prompt-locations.ts";
import { buildSpanMap } from "../../src/report/viewer/analysis/span-map.ts";
import { departures } from "../../src/report/viewer/analysis/span-outcomes.ts";
import { streamFault } from "../../src/report/viewer/analysis/stream-fault.ts";
import { callsOf, findParent, pairResults } from "../../src/report/viewer/analysis/turns.ts";
import { call, OVEN, TRAIN, toolsNamed } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";

const SEEDED = { seed: 6, numRuns: 200 };
const differing = (left, right) =>
  changesBetween(left, right).flatMap((change) => (change.same ? [] : [[change.left, change.right]]));

describe("the text diff", () => {
  it("gives back both texts, and splits no character", () => {
    const text = fc
      .array(fc.constantFrom("a", "word", " ", "\n", "😀", "😁", "é"), { maxLength: 40 })
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(text, text, (left, right) => {
        const changes = changesBetween(left, right);
        expect(["left", "right"].map((side) => changes.map((change) => change[side]).join(""))).toEqual([
          left,
          right,
        ]);
        expect(
          changes.filter(
            (change) =>
              (change.same && change.left !== change.right) ||
              !change.left.isWellFormed() ||
              !change.right.isWellFormed(),
          ),
        ).toEqual([]);
      }),
      SEEDED,
    );
  });

  it("goes by character for a slip, and by word otherwise", () => {
    expect(differing("colour chart", "color chart")).toEqual([["u", ""]]);
    expect(differing("the stationary bike", "the statement bike")).toEqual([["stationary", "statement"]]);
  });

  it("finds small changes at both ends and in the middle of megabytes", () => {
    const half = "    if (a < b) return c;\n".repeat(50_000);
    expect(differing(`\t${half}x${half}!`, `${half}${half}`).map(([left]) => left)).toEqual(["\t", "x", "!"]);
  });
});

describe("the span map", () => {
  const FILE = call("write_file", { path: "a", text: '  "path" \\n\n\té 😀' });
  const SEEDS = call("order_seeds", {
    address: { floor: 1, street: "1" },
    packets: [{ count: 1, plant: "plant" }],
  });

  /** What is said of `turn` in a format, when the reply is `change` of what it should be. */
  function mapOf(id, turn, change = () => {}) {
    const { output: raw, thinkingOpen } = write(WRITERS[id], turn);
    const tools = toolsNamed(turn.calls?.map(({ name }) => name) ?? []).map((tool) => tool.function);
    const { reply, spans } = parseOutput(builtinFormats.get(id), raw, { tools, thinkingOpen });
    const calls = reply.calls.map(callValue);
    change(reply, raw);
    const map = buildSpanMap({ raw, spans, calls }, toMessage(reply));
    const told = departures(raw, spans, map.traces).map(({ subject, verb, path = "" }) =>
      `${subject} ${verb} ${path}`.trim(),
    );
    return { ...map, raw, told };
  }
  const withArguments = (value) => (reply) => {
    reply.calls[0].arguments = JSON.stringify(value);
  };

  it.each(builtinFormats.formats.map(({ id }) => id))(
    "links every value of %s, and finds a lost space",
    (id) => {
      for (const sound of [FILE, SEEDS]) {
        const { fields, traces, told } = mapOf(id, { calls: [sound] });
        expect(told).toEqual([]);
        expect(traces.map(({ field }) => field)).toEqual(fields);
        const starts = traces.filter(({ field }) => field.type === "argument").map(({ raw }) => raw[0]);
        expect(starts).toEqual([...new Set(starts)].sort((a, b) => a - b));
      }
      const { told, traces, raw } = mapOf(
        id,
        { calls: [FILE] },
        withArguments({ ...FILE.arguments, text: FILE.arguments.text.replace(" 😀", "😀") }),
      );
      expect(told).toEqual(["1 space lost from tool_calls[0].arguments.text"]);
      const [start, end] = traces.find(({ outcome }) => outcome === "lost").raw;
      expect(raw.slice(start - 1, end + 2)).toBe("é 😀");
    },
  );

  it.each([
    ["a dropped call", (reply) => reply.calls.shift(), ["the call to next_train reached no field"]],
    [
      "a changed type",
      withArguments({ station: 5 }),
      ["“Leiden” changed from string to number, in tool_calls[0].arguments.station"],
    ],
    [
      "a dropped and an invented value",
      withArguments({ town: "X" }),
      ["“Leiden” reached no field", "“X” added to tool_calls[0].arguments.town"],
    ],
    [
      "a changed word",
      (reply) => Object.assign(reply, { content: "I shall check." }),
      ["“will” altered in content"],
    ],
    [
      "an end token left in the content",
      (reply) => Object.assign(reply, { content: `${reply.content}<|im_end|>` }),
      ["the token “<|im_end|>” added to content"],
    ],
    [
      "thinking in the content",
      (reply) => Object.assign(reply, { content: reply.reasoning + reply.content, reasoning: "" }),
      ["“Two tools are needed.” of reasoning landed in content"],
    ],
    [
      "everything left as text",
      (reply, raw) => Object.assign(reply, { content: raw, reasoning: "", calls: [] }),
      ["the reasoning and 2 calls landed in content"],
    ],
  ])("tells of %s", (_, change, sentences) => {
    const { told } = mapOf(
      "hermes",
      { reasoning: "Two tools are needed.", content: "I will check.", calls: [TRAIN, OVEN] },
      change,
    );
    expect(told).toEqual(sentences);
  });

  it("accuses nobody where the format is not known", () => {
    const { traces } = buildSpanMap({ raw: "<x>Hello there</x>" }, { content: "Hello there" });
    expect(traces).toMatchObject([{ outcome: "kept", raw: [3, 14] }]);
  });
});

it("marks only the missing call in a diff, and a nested value by its path", () => {
  const seeds = (floor) => call("order_seeds", { address: { floor, street: "A" } });
  const rows = comparedRows(
    { tool_calls: [TRAIN, OVEN, seeds(1)] },
    { tool_calls: [OVEN, seeds(2)], content: "Hi" },
  );
  expect(rows.filter(({ differs }) => differs).map(({ path }) => path)).toEqual([
    "tool_calls[0].name",
    "tool_calls[0].arguments.station",
    "tool_calls[2].arguments.address.floor",
  ]);
  expect(rows[0]).toMatchObject({ path: "content", open: "left" });
});

it("finds escaped messages in a prompt, and takes no earlier call for a tool's definition", () => {
  const request = {
    tools: toolsNamed(["next_train"]),
    messages: [
      { role: "user", content: "When?" },
      {
        role: "assistant",
        tool_calls: [{ function: { name: "next_train", arguments: '{"station":"Leiden"}' } }],
      },
      { role: "tool", content: 'At "18:42"\nplatform 5' },
    ],
  };
  const prompt = '<u>When?<a>next_train(station=Leiden)<t>"At \\"18:42\\"\\nplatform 5"';
  expect(
    findPromptLocations({ request, prompt }).map(({ range }) => range && prompt.slice(...range)),
  ).toEqual([undefined, "When?", "next_train(station=Leiden", 'At \\"18:42\\"\\nplatform 5']);
});

it("finds the event of a stream in which an escaped argument goes wrong, and none for a fault of the request", () => {
  const text = '{"a":"x","text":"x\\n\\nY"}';
  const steps = [...text].map((data, index) => ({ data, content: 0, reasoning: 0, calls: [index + 1] }));
  const attempt = { mode: "streamed", reply: { tool_calls: [{ function: { arguments: text } }] } };
  const faultOf = (evidence, attempts) => streamFault([{ rule: "r", evidence, attempts }], attempt, steps);
  const differences = [
    { path: "tool_calls[0].arguments.text", expected: "x\n\ny", actual: "x\n\nY", offset: 3 },
  ];
  expect(steps[faultOf({ differences }).step].data).toBe("Y");
  expect(faultOf({ differences }, ["whole"])).toBeUndefined();
  expect(faultOf({ quotes: [{ in: "event 3", offset: 0 }] }).step).toBe(2);
  expect(faultOf({ quotes: [{ in: "request.tools", offset: 0 }] })).toBeUndefined();
});

it.each([
  ["arguments-invalid-json", {}, '{"a":1,"a":2}→}'],
  ["arguments-invalid-json", {}, '{"a":"x→\n"}'],
  ["arguments-invalid-json", {}, '{"a":"x→'],
  ["arguments-schema", { problem: "arguments.b.1 must be string", keyword: "type" }, '{"a":7,"b":["7",→7]}'],
  [
    "arguments-schema",
    { problem: "arguments.b must have required property 'c'", keyword: "required" },
    '{"b":{"d":"}"→},"e":1}',
  ],
  [
    "arguments-schema",
    { problem: "arguments must NOT have additional properties (z)", keyword: "additionalProperties" },
    '{"a":1,"z":→2}',
  ],
])("finds the place of %s %j in %j", (rule, params, marked) => {
  expect(findFaultInArguments({ rule, params }, marked.replace("→", ""))).toBe(marked.indexOf("→"));
});

it("gives a retried turn's results to the calls that they answer, even under other ids", () => {
  const turn = (number, ids, answers = []) => ({
    entry: { turn: number },
    result: {
      reply: { tool_calls: ids.map((id) => ({ id })) },
      heard: answers.map((id) => ({ answers: id })),
    },
  });
  const turns = [turn(1, ["a", "b"]), turn(1, ["c"]), turn(2, [], ["b", "a"]), turn(2, [], ["x"])];
  expect(turns.map((each) => turns.indexOf(findParent(each, turns)))).toEqual([-1, -1, 0, 1]);
  const paired = (parent, next) =>
    pairResults(callsOf(turns[parent]), turns[next]).map((heard) => heard?.answers);
  expect([paired(0, 2), paired(1, 3), paired(0, 3)]).toEqual([["a", "b"], ["x"], [undefined, undefined]]);
});

it("offers no command for a result that fails only for the size of the user's context", () => {
  const namesFor = (...codes) => {
    const findings = codes.map((code) => ({ code, severity: "error" }));
    return commandsFor({ case: "a", file: "a.json", status: "fail", findings }).map(({ name }) => name);
  };
  expect(namesFor("too-small")).toEqual([]);
  expect(namesFor("too-small", "tool-missing")).toEqual(["Rerun", "Export"]);
});

it("quotes ids and files in commands", () => {
  const lines = (result) =>
    commandsFor({ status: "fail", ...result }, { args: ["--server", "a b"] }).map(({ line }) => line);
  expect(lines({ case: "it's $(x)\n#2", file: "-c.yaml" })).toEqual([
    String.raw`conform ./-c.yaml --grep '^it'"'"'s \$\(x\)\u000a#2$' --html reports/rerun.html --server 'a b'`,
    "conform export ./-c.yaml --server 'a b'",
  ]);
  expect(lines({ case: "day#2", file: "my runs/day.jsonl" })[1]).toBe(
    "conform promote 'my runs/day.jsonl' --exchange 2",
  );
});
