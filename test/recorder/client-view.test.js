// The rules judge what the server got and answered, and must not forget what the client sent and got.
import { expect, it } from "vitest";
import { Judge } from "../../src/assert/judge.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { RequestAdapter } from "../../src/recorder/adapters/adapt.ts";
import { judgeExchange } from "../../src/replay/runner.ts";
import { answer, call, calling, exchange, result, tool, user } from "../assert/exchanges.js";
import { brief } from "../support/cli.js";

function judgeLast(...exchanges) {
  const judge = new Judge(builtinFormats);
  return exchanges.map((each) => judgeExchange(each, "t", judge)).at(-1);
}

it.each([
  ["abc", ["arguments-schema:unknown"]],
  ["ab", []],
])("checks the argument %s against the schema as it was before relax-schemas", (path, findings) => {
  const sent = { messages: [user("Go.")], tools: [tool("read", { path: { type: "string", maxLength: 2 } })] };
  const { request, changes } = new RequestAdapter({
    adapters: ["relax-schemas"],
    relax: ["maxLength"],
  }).adapt("chat", sent);
  const served = exchange({ request, reply: calling(call("a", "read", { path })) });
  expect(brief(judgeLast(served))).toEqual([]);
  expect(
    brief(judgeLast({ ...served, changes, clientRequest: exchange({ request: sent }).request })),
  ).toEqual(findings);
});

it("follows a conversation through a repaired call, and blames the client only for its own change", () => {
  const raw = '<tool_call>\n{"name": "read", "arguments": {"path": "a"}}\n</tool_call>';
  const repaired = {
    ...exchange({ raw, prompt: "Go.", reply: answer(raw) }),
    repair: {
      fault: "call-left",
      field: "content",
      offset: 0,
      calls: [{ id: "a1", ...call("a1").function }],
    },
    clientResponse: exchange({ reply: calling(call("a1")) }).response,
  };
  const causeOfCacheLoss = (sentBack) => {
    const next = exchange({ messages: [user("Go."), sentBack, result("a1")], prompt: "Go. Otherwise." }, 2);
    const { turn, findings } = judgeLast(repaired, next);
    return [turn, findings.find(({ rule }) => rule === "cache-lost")?.layer];
  };
  expect(causeOfCacheLoss(calling(call("a1")))).toEqual([2, "template"]);
  expect(causeOfCacheLoss({ ...calling(call("a1")), content: "Mine." })).toEqual([2, "client"]);
});
