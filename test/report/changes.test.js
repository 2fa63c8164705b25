// What the proxy changed, and joining the turns of a conversation.
import { expect, it } from "vitest";
import { toPageResult } from "../../src/report/page/entry.ts";
import { changedRows } from "../../src/report/viewer/analysis/changed-rows.ts";
import { callsOf, linkTurns, pairResults } from "../../src/report/viewer/analysis/turns.ts";

const say = (role, content) => ({ role, content });
const [hello, brief, ask] = [say("user", "Hello."), say("system", "Be brief."), say("user", "Post it.")];

it.for([
  ["nothing", [hello, ask], [hello, ask], []],
  ["a message that was taken out", [hello, brief, ask], [hello, ask], [["messages[1]", brief, undefined]]],
  ["a message that was added", [hello, ask], [brief, hello, ask], [["messages[0]", undefined, brief]]],
  [
    "one value",
    [hello, brief, ask],
    [hello, say("user", "Be brief."), ask],
    [["messages[1].role", "system", "user"]],
  ],
])("a changed request has a row for %s, and no other", ([, before, after, rows]) => {
  expect(changedRows("messages", before, after).map(({ path, left, right }) => [path, left, right])).toEqual(
    rows,
  );
});

const calling = {
  role: "assistant",
  tool_calls: [{ id: "a", function: { name: "post_note", arguments: "{}" } }],
};
const answering = (text) => ({
  entry: { turn: 2 },
  result: { heard: [{ role: "tool", answers: "a", text }] },
});

it("a turn that is sent again with another result shows that result", () => {
  const turns = [
    { entry: { turn: 1 }, result: { reply: calling } },
    answering("Denied."),
    answering("Posted."),
  ];
  const [first, ...later] = linkTurns(
    turns,
    turns.map(({ entry }) => entry),
  );
  expect(first.next).toBe(turns[1]);
  expect(later.map(({ heard }) => heard.map(({ text }) => text))).toEqual([[], ["Posted."]]);
});

it("a repaired call has its result", () => {
  const result = toPageResult({
    reply: null,
    changes: [{ adapter: "repair" }],
    detail: { client: { reply: calling } },
  });
  expect(pairResults(callsOf({ result }), answering("Posted."))).toMatchObject([{ text: "Posted." }]);
});
