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
    const BOTH = ["keep-reasoning", "keep-call-ids"];
    const renamed = { ...CALL, id: "mine" };
    const showing = (data) => user([{ type: "image", source: { data } }]);
    const earlierCall = (text, id = "first") => sendBack({ ...CALL, id, input: { text } }, "ok");
    const HISTORY = [system("Be kind."), user("Go."), ...earlierCall("a"), showing("AAAA"), user("On.")];

    function changesFor(history, { key = "ann", call = renamed, members } = {}) {
      const adapter = new RequestAdapter({ adapters: BOTH });
      adapter.remember(api, request(HISTORY), REPLY, "ann");
      const next = { ...request([...history, ...sendBack(call, "ok")]), ...members };
      return adapter.adapt(api, next, key).changes.map((change) => change.adapter);
    }

    it("find a reply by its history, though the client moves its cache marks and makes ids anew", () => {
      expect(changesFor(HISTORY)).toEqual(BOTH);
      const marked = user([{ type: "text", text: "On.", cache_control: { type: "ephemeral" } }]);
      expect(changesFor(HISTORY.with(-1, marked))).toEqual(BOTH);
      expect(changesFor(HISTORY.toSpliced(2, 2, ...earlierCall("a", "other")))).toEqual(BOTH);
    });

    it.each([
      ["another key", HISTORY, { key: "bob" }],
      ["another key and the server's own id", HISTORY, { key: "bob", call: CALL }],
      ["another system prompt", HISTORY.with(0, system("Be brief."))],
      ["another earlier call", HISTORY.toSpliced(2, 2, ...earlierCall("b"))],
      ["another image", HISTORY.with(-2, showing("BBBB"))],
      ["another stored history", HISTORY, { members: { previous_response_id: "resp_1" } }],
      ["a shortened history", [user("A summary.")], { call: CALL }],
      ["another call", HISTORY, { call: { ...renamed, input: { text: "bye" } } }],
    ])("put nothing into a request with %s", (_, history, options) => {
      expect(changesFor(history, options)).toEqual([]);
    });

    it("tell two equal replies to one request apart by their ids", () => {
      const adapter = new RequestAdapter({ adapters: BOTH });
      const again = { ...REPLY, reasoning: "Again.", calls: [{ ...REPLY.calls[0], id: "second" }] };
      for (const reply of [REPLY, again]) adapter.remember(api, request(HISTORY), reply);
      const adapted = adapter.adapt(api, request([...HISTORY, ...sendBack(CALL, "ok")])).request;
      expect(JSON.stringify(adapted)).toContain(REPLY.reasoning);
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

it.each([
  ["responses", { instructions: "Be kind.", input: "Go." }, "instructions"],
  ["messages", { system: "Be kind.", messages: [user("Go.")] }, "system"],
])("keep-reasoning on %s heeds the instructions beside the turns", (api, first, field) => {
  const adapter = new RequestAdapter({ adapters: ["keep-reasoning"] });
  adapter.remember(api, first, REPLY);
  const next = SDKS[api].request([user("Go."), ...SDKS[api].sendBack(CALL, "ok")]);
  expect(adapter.adapt(api, { ...next, [field]: "Be kind." }).changes).toHaveLength(1);
  expect(adapter.adapt(api, { ...next, [field]: "Be brief." }).changes).toEqual([]);
});
