import { expect, it } from "vitest";
import { call, calling, judgeAll, judgeLast, lastBrief, result, user } from "./exchanges.js";

const KIMI_ID = "functions.read:0";
const kimiOutput = `<|tool_calls_section_begin|><|tool_call_begin|>${KIMI_ID}<|tool_call_argument_begin|>{"path":"a"}<|tool_call_end|><|tool_calls_section_end|>`;
const giving = (id, raw) => ({ reply: calling(call(id)), raw });
const sending = (id, more) => ({ messages: [user("Go."), calling(call(id)), result(id)], ...more });
const altered = (...exchanges) =>
  judgeLast(...exchanges)
    .findings.filter(({ rule }) => rule === "call-id-altered")
    .map(({ layer, severity }) => `${layer} ${severity}`);

it("a client that rewrites Kimi's ids is found, and its turn stays in the conversation", () => {
  expect(judgeLast(giving(KIMI_ID), sending("functions_read_0"))).toMatchObject({
    turn: 2,
    findings: [{ layer: "client", params: { written: KIMI_ID, sent: "functions_read_0" } }],
  });
  expect(lastBrief(giving(KIMI_ID), sending(KIMI_ID))).toEqual([]);
});

it("the raw output shows the ids of other formats", () => {
  const raw = '[TOOL_CALLS][{"name": "read", "arguments": {"path": "a"}, "id": "Ab3dEf6hI"}]';
  expect(altered(giving("Ab3dEf6hI", raw), sending("call_1"))).toEqual(["client error"]);
});

it("an id that the model never wrote may be changed", () => {
  const raw = '<tool_call>\n{"name": "read", "arguments": {"path": "a"}}\n</tool_call>';
  expect(lastBrief(giving("call_0", raw), sending("toolu_01"))).toEqual([]);
  expect(lastBrief(giving("Zx81kq0Pl"), sending("toolu_01"))).toEqual([]);
});

it("it is only a warning where the template writes the id anew", () => {
  const first = giving(KIMI_ID, kimiOutput);
  expect(altered(first, sending("call_77", { prompt: KIMI_ID }))).toEqual(["client warning"]);
  expect(altered(first, sending("call_77", { prompt: "call_77" }))).toEqual(["client error"]);
});

it("the client is not blamed for an id that the server changed", () => {
  const first = giving("fc_8812", kimiOutput);
  expect(altered(first, sending("fc_8812", { prompt: "fc_8812" }))).toEqual(["server warning"]);
  expect(altered(first, sending("fc_8812", { prompt: KIMI_ID }))).toEqual([]);
});

it("the same call in another conversation is not taken for this one's", () => {
  const other = { messages: [user("Something else."), calling(call("call_1")), result("call_1")] };
  expect(judgeLast(giving(KIMI_ID), other)).toMatchObject({ turn: 1, findings: [] });
});

it("the error that follows is listed under it, and later ids under the first", () => {
  const second = sending("r0", { reply: calling(call("functions.write:1", "write")) });
  const messages = [...second.messages, calling(call("r1", "write")), result("r1")];
  const [, , third] = judgeAll([giving(KIMI_ID), second, { messages, error: "Internal error", status: 500 }]);
  expect(third.findings.map(({ rule, caused_by }) => [rule, caused_by])).toEqual([
    ["call-id-altered", { case: "t#2", rule: "call-id-altered" }],
    ["server-error", { case: "t#3", rule: "call-id-altered" }],
  ]);
});
