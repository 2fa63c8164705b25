// What the adapters make of requests that the tests on real servers do not send.
import { describe, expect, it } from "vitest";
import { ADAPTERS } from "../../src/core/adapters.ts";
import { RequestAdapter } from "../../src/recorder/adapters/adapt.ts";
import { NOTE } from "../apis/clients.js";
import { APIS, SDKS, user } from "./sdks.js";

const system = (content) => ({ role: "system", content });
const adapt = (name, api, request) => new RequestAdapter({ adapters: [name] }).adapt(api, request);
const CALL = { id: "Zx81kq0PlM", name: "post_note", input: { text: "hi" } };
const REPLY = {
  content: "",
  reasoning: "A note will do.",
  calls: [{ id: CALL.id, name: CALL.name, arguments: '{"text": "hi"}' }],
  finishReason: "tool_calls",
};

describe.each(APIS)("on the %s API", (api) => {
  const { request, sendBack } = SDKS[api];

  it.each([
    ["a tool loop", request([user("Go."), ...sendBack(CALL, "Posted.")])],
    ["no conversation", { model: "m" }],
    ["turns that are no list", request(7)],
    ["turns that are no objects", request([null, 3])],
  ])("all adapters leave %s as it is", (_, sent) => {
    const { request: adapted, changes } = new RequestAdapter({ adapters: ADAPTERS }).adapt(api, sent);
    expect(changes).toEqual([]);
    expect(adapted).toBe(sent);
  });

  it("merge-system puts nothing between a call and its result, and leaves the client's request alone", () => {
    const [call, result] = sendBack(CALL, "Posted.");
    const sent = request([user("Go."), call, system("Hurry."), result]);
    const copy = structuredClone(sent);
    const adapted = adapt("merge-system", api, sent).request;
    const turns = adapted.messages ?? adapted.input;
    expect(turns.slice(0, -1)).toEqual([user("Go."), call]);
    expect(JSON.stringify(turns.at(-1))).toMatch(/Posted\..*Hurry\./);
    expect(sent).toEqual(copy);
  });

  describe("keep-reasoning and keep-call-ids", () => {
    function changesFor(turns) {
      const adapter = new RequestAdapter({ adapters: ["keep-reasoning", "keep-call-ids"] });
      adapter.remember(api, request([user("Go.")]), REPLY);
      return adapter.adapt(api, request(turns)).changes.map((change) => change.adapter);
    }
    const renamed = { ...CALL, id: "mine" };

    it("find a reply by its place, or by its id once the history is shortened", () => {
      expect(changesFor([user("Go."), ...sendBack(renamed, "ok")])).toEqual([
        "keep-reasoning",
        "keep-call-ids",
      ]);
      expect(changesFor([user("A summary."), ...sendBack(CALL, "ok")])).toEqual(["keep-reasoning"]);
    });

    it("put nothing into another conversation, or another call", () => {
      expect(changesFor([user("Stop."), ...sendBack(renamed, "ok")])).toEqual([]);
      expect(changesFor([user("Go."), ...sendBack({ ...renamed, input: { text: "bye" } }, "ok")])).toEqual(
        [],
      );
    });
  });

  describe("relax-schemas", () => {
    const limited = (limits) => ({
      ...NOTE,
      parameters: { type: "object", properties: { pattern: { type: "string", ...limits } } },
    });
    const withLimits = (...limits) => request([user("Go.")], limits.map(limited));
    const SENT = withLimits({ maxLength: 5, pattern: "^a$" }, { maxLength: 2000 });

    it.each([
      ["pattern", withLimits({ maxLength: 5 }, { maxLength: 2000 })],
      ['"maxLength":2000', withLimits({ maxLength: 5, pattern: "^a$" }, {})],
    ])("takes out the listed keyword %s, but no property of that name", (keyword, relaxed) => {
      const adapter = new RequestAdapter({ adapters: ["relax-schemas"], relax: [keyword] });
      expect(adapter.adapt(api, SENT).request).toEqual(relaxed);
    });

    it("asks the server once for a set of tools", async () => {
      const adapter = new RequestAdapter({ adapters: ["relax-schemas"] });
      const trials = [];
      const breaks = async (trial) => trials.push(trial) && JSON.stringify(trial).includes(":2000");
      await adapter.learn(api, SENT, { breaks });
      const count = trials.length;
      await adapter.learn(api, { ...SENT, temperature: 1 }, { breaks });
      expect(trials).toHaveLength(count);
      expect(adapter.adapt(api, SENT).request).toEqual(withLimits({ maxLength: 5, pattern: "^a$" }, {}));
    });

    it("takes out nothing where no keyword is the cause", async () => {
      const adapter = new RequestAdapter({ adapters: ["relax-schemas"] });
      await adapter.learn(api, SENT, { breaks: async () => true });
      expect(adapter.adapt(api, SENT).changes).toEqual([]);
    });
  });
});

it("merge-system joins the instructions at the start in each API's own place", () => {
  const developer = { role: "developer", content: "B" };
  expect(adapt("merge-system", "chat", { messages: [system("A"), developer, user("C")] }).request).toEqual({
    messages: [system("A\n\nB"), user("C")],
  });
  expect(
    adapt("merge-system", "responses", { instructions: "A", input: [developer, user("C")] }).request,
  ).toEqual({
    instructions: "A\n\nB",
    input: [user("C")],
  });
  const { request } = adapt("merge-system", "messages", { system: "A", messages: [system("B"), user("C")] });
  expect([request.system.map(({ text }) => text).join(""), request.messages]).toEqual([
    "A\n\nB",
    [user("C")],
  ]);
});

it("flatten-tools tells apart two tools of one name, and gives each call its namespace again", () => {
  const inNamespace = (name) => ({ type: "namespace", name, tools: [{ type: "function", name: "read" }] });
  const sent = { input: "Go.", tools: [inNamespace("mail"), inNamespace("disk")] };
  const adapter = new RequestAdapter({ adapters: ["flatten-tools"] });
  expect(adapter.adapt("responses", sent).request.tools.map(({ name }) => name)).toEqual([
    "mail__read",
    "disk__read",
  ]);
  const reply = { ...REPLY, calls: [{ id: "a", name: "disk__read", arguments: "{}" }] };
  expect(adapter.restoreReply("responses", sent, reply).calls).toMatchObject([
    { name: "read", namespace: "disk" },
  ]);
});
