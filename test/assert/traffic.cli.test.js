// Rules that need the wire, or more than one exchange.
import { readFileSync } from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { brief, cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { libraryResults } from "../support/library.js";
import { completion, event } from "../support/traffic.js";

afterAll(cleanUp);

const judge = (exchanges, args = [], files) =>
  results(["t.har", ...args], { cwd: scratch({ "t.har": har(...exchanges), ...files }) });
const alarm = (id, text = "{}", more) => ({
  id,
  function: { name: "list_alarms", arguments: text },
  ...more,
});
const role = "assistant";
const stream = (...parts) =>
  `${parts.map((part) => event({ role, tool_calls: [{ type: "function", ...part }] })).join("")}${event({}, "tool_calls")}data: [DONE]\n\n`;
const user = (content) => ({ role: "user", content });
const calling = (id, text) => ({ role: "assistant", tool_calls: [alarm(id, text)] });
const result = (id) => ({ role: "tool", tool_call_id: id, content: "7:00" });
const calls = (id, text) => completion(calling(id, text), "tool_calls");
const DONE = completion({ content: "Done." });

it("judges a reply's framing", async () => {
  const rows = [
    [{ reply: stream(alarm("a", "{", { index: 0 }), { index: 0, function: { arguments: "}" } }) }, []],
    [
      { reply: stream(alarm("a", "{}", { index: 0 }), alarm("b", "{}", { index: 0 })) },
      ["delta-index:server"],
    ],
    [{ reply: stream(alarm("a", {}, { index: 0 })) }, ["arguments-not-string:server"]],
    [{ reply: stream(alarm(undefined, "{}", { index: 0 })) }, ["call-id-missing:server"]],
    [{ reply: stream(alarm("a", "{}{}", { index: 0 })) }, ["arguments-invalid-json:unknown"]],
    [{ reply: `${event({ content: "Hi" })}data: [DONE]\n\n` }, ["stream-unterminated:server"]],
    [{ reply: `${event({ role, content: "Hi" }, "stop")}data: [DONE]` }, ["stream-unterminated:server?"]],
    [{ reply: `${event({ content: "Hi" })}error: {"message":"Invalid diff"}\n\n` }, ["stream-error:server"]],
    [{ reply: calls("a"), messages: [user("Go."), calling("a"), result("a")] }, ["call-id-duplicate:server"]],
    [
      {
        reply: completion({ function_call: alarm().function }, "function_call"),
        request: { tools: undefined, functions: [{ name: "list_alarms" }] },
      },
      [],
    ],
    [
      { reply: completion({ reasoning: '<tool_call>{"name":"list_alarms","arguments":{}}</tool_call>' }) },
      ["call-in-reasoning:unknown", "empty-reply:unknown"],
    ],
    [{ reply: stream(alarm("a", "{}", { index: 1 })) }, ["delta-index:server"]],
    [{ reply: `${event({ content: "Hi" }, "error")}data: [DONE]\n\n` }, ["stream-error:unknown"]],
    [
      {
        reply: `data:\n\nevent: ping\ndata: ping\n\n${event({ role, content: "Hi" }, "stop")}data: [DONE]\n\n`,
      },
      [],
    ],
    [{ reply: completion({ refusal: "No." }) }, []],
    [{ reply: completion({ content: [{ type: "text", text: "Hi" }] }) }, []],
    [
      {
        reply: completion(
          { tool_calls: [{ id: "a", type: "custom", custom: { name: "sh", input: "ls" } }] },
          "tool_calls",
        ),
        request: { tools: [{ type: "custom", custom: { name: "sh" } }] },
      },
      [],
    ],
  ];
  const run = await judge(rows.map(([exchange]) => exchange));
  expect(run.results.map(brief)).toEqual(rows.map(([, findings]) => findings));
  expect(run.results[4].findings[0].message).toContain("doubled");
});

describe("conversations", () => {
  it("are told apart when agents interleave, and go on after the history was compacted", async () => {
    const summary =
      "The user wanted to hear about alarms, and one was found for seven in the morning on every weekday.";
    const run = await judge([
      { reply: calls("a") },
      { reply: calls("b") },
      { messages: [user("Go."), calling("b"), result("b")], reply: calls("b2") },
      { messages: [user("Go."), calling("a"), result("a")], reply: completion({ content: summary }) },
      { messages: [user("Earlier turns were dropped."), calling("b2"), result("b2")], reply: DONE },
      { messages: [user(`Summary: ${summary} Go on.`)], reply: DONE },
    ]);
    expect(run.results.map(({ conversation, turn }) => `${conversation} ${turn}`)).toEqual(
      ["#1 1", "#2 1", "#2 2", "#1 2", "#2 3", "#1 3"].map((end) => `t.har${end}`),
    );
  });

  it("show the first fault, with its consequences folded under it", async () => {
    const refused = {
      messages: [user("Go."), calling("a", "{"), result("a")],
      status: 500,
      reply: '{"error":{"message":"Failed to parse tool call arguments as JSON"}}',
    };
    const run = await judge([{ reply: calls("a", "{") }, refused, refused]);
    expect(run.results[2].findings.map(({ rule, caused_by }) => [rule, caused_by])).toEqual([
      ["history-arguments-invalid", { case: "t.har#1", rule: "arguments-invalid-json" }],
      ["server-error", { case: "t.har#3", rule: "history-arguments-invalid" }],
    ]);
    expect(run.stdout.match(/^FAIL/gm)).toHaveLength(1);
    expect(run.stdout).toContain("↳ then server-error in 2 later exchanges, from t.har#2");
  });

  it("show where the prompt cache is lost, and who dropped the reasoning", async () => {
    const header = "<|start|>assistant";
    const start = `<|start|>developer<|message|>list_alarms: List all alarms<|end|><|start|>user<|message|>Go.<|end|>${header}`;
    const thought = `<|channel|>analysis<|message|>Look.<|end|>${header}`;
    const call = "<|channel|>commentary to=functions.list_alarms<|message|>{}";
    const verbose = (reply, prompt, content) =>
      JSON.stringify({ ...JSON.parse(reply), __verbose: { prompt, content } });
    const first = {
      reply: verbose(
        completion({ ...calling("a"), reasoning_content: "Look." }, "tool_calls"),
        start,
        thought + call,
      ),
    };
    const next = (sent, rendered) => ({
      messages: [user("Go."), { ...calling("a"), ...sent }, result("a")],
      reply: verbose(DONE, `${start}${rendered}<|call|>7:00${header}`, "<|channel|>final<|message|>Done."),
    });
    const kept = { reasoning_content: "Look." };
    const run = await judge([
      first,
      next(kept, thought + call),
      next(kept, thought + call.replace("<|message|>", " json<|message|>")),
      next({}, call),
    ]);
    expect(run.results.map(brief)).toEqual([
      [],
      [],
      ["cache-lost:template?"],
      ["reasoning-dropped:client?", "cache-lost:client?"],
    ]);
    expect(run.results[2].findings[0].evidence.quotes[0].text).toMatch(/^ json<\|message\|>/);
  });
});

describe("a rule", () => {
  const leaked = [
    { reply: completion({ content: '<tool_call>{"name":"list_alarms","arguments":{}}</tool_call>' }) },
  ];
  const outcome = async (...args) => {
    const run = await judge(leaked, ...args);
    return [run.code, ...brief(run.results[0])];
  };

  it("can be switched off or down with its consequences, by flag or in a config file", async () => {
    const config = { "conform.config.yaml": "\ufeffrules:\r\n  call-in-content: OFF\r\n" };
    expect(await outcome()).toEqual([1, "call-in-content:unknown", "marker-leak:unknown"]);
    expect(await outcome(["--rule", "call-in-content=warning"])).toEqual([
      0,
      "call-in-content:unknown?",
      "marker-leak:unknown?",
    ]);
    expect(await outcome([], config)).toEqual([0]);
    expect((await outcome(["--rule", "call-in-content=on"], config))[0]).toBe(1);
  });

  it("must exist", async () => {
    expect((await conform(["--rule", "typo=off"])).stderr).toContain('unknown rule "typo"');
    expect(
      (await conform([], { cwd: scratch({ "conform.config.yaml": "rules:\n  typo: off" }) })).stderr,
    ).toContain("conform.config.yaml:2:9: rules.typo: unknown field");
  });
});

/** The model or the server may have caused these, and only raw output tells which. The reference traffic has none. */
const NEED_RAW_OUTPUT = [
  "arguments-invalid-json",
  "arguments-schema",
  "call-in-content",
  "call-in-reasoning",
  "reasoning-in-content",
  "unknown-tool",
];

describe("the reference traffic", () => {
  it("gets exactly its labelled fault and layer, with evidence and a next step", async () => {
    const index = JSON.parse(readFileSync(inRepo("test/reference/wire-index.json"), "utf8"));
    const run = await libraryResults([inRepo("test/reference/wire")]);
    expect(run.results).toHaveLength(index.length);
    for (const { file, fault, layer } of index) {
      const first = run.results
        .find((each) => each.case === `${file}#1`)
        .findings.filter(({ caused_by }) => !caused_by);
      expect(
        first.map(({ rule, severity }) => [rule, severity]),
        file,
      ).toEqual(fault ? [[fault, "error"]] : []);
      for (const finding of first)
        expect(finding, file).toMatchObject({
          layer: NEED_RAW_OUTPUT.includes(fault) ? "unknown" : layer,
          next: expect.any(String),
          evidence: { quotes: expect.arrayContaining([expect.anything()]) },
        });
    }
  });
});
