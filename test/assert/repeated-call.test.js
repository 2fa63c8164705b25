import { describe, expect, it } from "vitest";
import { promote } from "../../src/cases/promote.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { event } from "../support/traffic.js";
import { call, calling, exchange, judgeAll, judgeLast, lastBrief, result, user } from "./exchanges.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const calls = (count, path = () => "a") =>
  times(count, (index) => call(`c${index}`, "read", { path: path(index) }));
const written = (count) =>
  '<tool_call>\n{"name": "read", "arguments": {"path": "a"}}\n</tool_call>\n'.repeat(count);

describe("in one reply", () => {
  const replying = (made, more) => lastBrief({ reply: calling(...made), ...more });

  it("hundreds of equal calls are blamed by the raw output", () => {
    expect(replying(calls(300))).toEqual(["repeated-call:unknown"]);
    expect(replying(calls(300), { raw: written(300) })).toEqual(["repeated-call:model"]);
    expect(replying(calls(300), { raw: written(1) })).toContain("repeated-call:server");
  });

  it("the model is not blamed for calls that never came to an end, which a grammar can force", () => {
    expect(replying(calls(5), { raw: written(5), finish: "length" })).toEqual(["repeated-call:unknown"]);
  });

  it("a cycle of calls is found, also after other calls", () => {
    const { findings } = judgeLast({
      reply: calling(...calls(62, (index) => (index < 2 ? "z" : `${index % 3}`))),
    });
    expect(findings).toMatchObject([{ code: "in-one-reply", params: { rounds: 20 } }]);
  });

  it("a stream that the user stopped is judged", () => {
    const stream = calls(9).map((made, index) => event({ tool_calls: [{ index, ...made }] }));
    const { status, findings } = judgeLast({ stream: stream.join(""), ending: "client-abort" });
    expect([status, findings.map(({ rule }) => rule)]).toEqual(["fail", ["repeated-call"]]);
  });

  it("a few equal calls may be meant, and many different ones are", () => {
    expect(replying(calls(6), { raw: written(6) })).toEqual(["repeated-call:model?"]);
    expect(replying(calls(4))).toEqual([]);
    expect(replying(calls(300, String))).toEqual([]);
    expect(replying(calls(40, (index) => (index % 2 ? "tests" : `${index}`)))).toEqual([]);
  });
});

describe("over turns", () => {
  const history = (count, { path = () => "a", content = () => "No such file", name = "read" } = {}) => {
    const made = times(count + 1, (index) => calling(call(`c${index}`, name, { path: path(index) })));
    const turns = times(count, (index) => [made[index], result(`c${index}`, content(index))]);
    return { messages: [user("Go."), ...turns.flat()], reply: made[count] };
  };

  it("one call, or a cycle of calls, is found once its results bring nothing new", () => {
    expect(lastBrief(history(4))).toEqual(["repeated-call:unknown"]);
    expect(lastBrief(history(5, { path: (index) => `${index % 2}` }))).toEqual(["repeated-call:unknown"]);
    const stamped = (index) => `Chunk ID: 4f${index}\nWall time: 0.${index} seconds\nNo such file`;
    expect(lastBrief(history(4, { content: stamped }))).toEqual(["repeated-call:unknown"]);
  });

  it("the model is blamed only if its prompt has the results", () => {
    const layer = (prompt) =>
      judgeLast({ ...history(4), prompt }).findings.find(({ rule }) => rule === "repeated-call").layer;
    expect([layer("Go. No such file"), layer("Go.")]).toEqual(["model", "unknown"]);
  });

  it("the later turns of a loop fold under its first", () => {
    const results = judgeAll(times(7, (count) => history(count)));
    expect(results.flatMap(({ findings }) => findings.map(({ caused_by }) => caused_by?.case))).toEqual([
      undefined,
      "t#5",
      "t#5",
    ]);
  });

  it("a tool that is there for waiting gets only a warning", () => {
    expect(lastBrief(history(9, { name: "wait_for_job" }))).toEqual(["repeated-call:unknown?"]);
  });

  const screenshot = (index) => [{ type: "image_url", image_url: { url: `data:,${index}` } }];
  const askedAgain = history(9);
  it.each([
    ["polling whose results change", history(30, { content: (index) => `${index}% done` })],
    ["screenshots that change", history(9, { content: screenshot })],
    ["a retry", history(3)],
    ["different calls with one result", history(30, { path: String })],
    ["a model that has moved on", { ...history(9), reply: calling(call("z", "write")) }],
    ["a user who asks again", { ...askedAgain, messages: [...askedAgain.messages, user("Again.")] }],
  ])("nothing is found in %s", (_, fields) => {
    expect(lastBrief(fields)).toEqual([]);
  });
});

describe("the case of a loop", () => {
  const kimiCall = (index) =>
    `<|tool_call_begin|>functions.read:${index}<|tool_call_argument_begin|>{"path": "a"}<|tool_call_end|>`;
  const listed = '{"name": "read", "arguments": {"path": "a"}, "id": "abcdefghi"}';
  const promoted = (raw, finish) =>
    promote(exchange({ reply: calling(...calls(6)), raw, finish }), "t", builtinFormats).data;

  it.each([
    ["hermes", `${written(6)}<tool_`, written(1)],
    [
      "kimi-k2",
      `<|tool_calls_section_begin|>${times(6, kimiCall).join("")}`,
      `<|tool_calls_section_begin|>${kimiCall(0)}<|tool_calls_section_end|>`,
    ],
    ["mistral-nemo", `[TOOL_CALLS][${`${listed}, `.repeat(6)}`, `[TOOL_CALLS][${listed}]`],
  ])("asks for one call and the end of the turn in %s", (format, raw, output) => {
    expect(promoted(raw, "length")).toMatchObject({
      format,
      output,
      cut_off: undefined,
      promoted_for: ["repeated-call"],
      expect: { tool_calls: [{ name: "read" }], finish_reason: "tool_calls" },
    });
  });

  it("keeps the whole output of a model that ended the turn itself", () => {
    expect(promoted(written(6)).output).toBe(written(6));
  });
});
