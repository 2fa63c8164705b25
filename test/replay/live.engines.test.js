import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { computeRate } from "../../src/assert/choices.ts";
import { run as runInProcess } from "../../src/replay/run.ts";
import { verdict } from "../assert/verdict.js";
import { call } from "../corpus/tools.js";
import { brief, cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { completion, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

describeWith([build(9222)], "a live run on a real server", () => {
  let url;
  let caseOf;
  beforeAll(async () => {
    const model = scriptedModel();
    ({ url } = await startServer(model.command(build(9222), "--verbose")));
    caseOf = async (said, text) => ({
      version: 1,
      request: await model.cue(url, NOTE_REQUEST, noteCall(said)),
      expect: { tool_calls: [call("post_note", { text })] },
    });
  });

  it("counts a poor choice in the rate, and fails on it only with --strict", async () => {
    const cwd = scratch({
      "cases/poor.json": await caseOf("hi", { $contains: "ho" }),
      "cases/right.json": await caseOf("oh hi", { $contains: "hi" }),
    });
    const run = await results(["--server", url, "--repeat", "3"], { cwd });
    expect([run.code, ...run.results.map(({ status, rate }) => [status, rate])]).toEqual([
      0,
      ["pass", { passed: 0, runs: 6, low: 0, high: 0.39 }],
      ["pass", { passed: 6, runs: 6, low: 0.61, high: 1 }],
    ]);
    expect(run.results[0].findings[0]).toMatchObject({ rule: "expectation", layer: "model", choice: true });
    expect(run.stdout).toMatch(
      /cases\/poor +0\/6 +0–39% .*text does not fit ‹contains "ho"›.*6 of 12 in all.*--strict/s,
    );
    const strict = await results(["--server", url, "--strict"], { cwd });
    expect([strict.code, ...strict.results.map(({ status }) => status)]).toEqual([1, "fail", "pass"]);
  });

  it("fails on a fault of the server's", async () => {
    const cwd = scratch({ "cases/a.json": await caseOf("  x", { $any: true }) });
    const run = await results(["--server", url], { cwd });
    expect([run.code, brief(run.results[0])[0]]).toEqual([1, "arguments-altered:server"]);
  });

  it("sends the bundled live suite, and nothing else, when the user has no cases", async () => {
    const run = await results(["--server", url, "--no-stream", "--grep", "one-call|result|no-arguments"]);
    expect(run.results.map(({ case: id }) => id)).toEqual([
      "live/answer-after-result",
      "live/loop-of-turns",
      "live/no-arguments",
      "live/one-call",
    ]);
    expect(run.results.map(({ rate }) => rate.runs)).toEqual([1, 1, 1, 1]);
  });
});

describe("a server that is not llama-server", () => {
  const hello = { version: 1, request: { messages: NOTE_REQUEST.messages }, expect: { content: "Hello" } };
  const serving = (models, handle) =>
    mockServer(
      ({ url }, response, body) =>
        url.endsWith("/chat/completions")
          ? handle(response, JSON.parse(body))
          : response.writeHead(404).end(),
      { models },
    );
  const greet = (response) => response.end(completion({ content: "Hello" }));
  const run = (server, ...args) =>
    results(["--server", server.url, "--no-stream", ...args], { cwd: scratch({ "cases/a.json": hello }) });

  it.for([1, 5])(
    "has as many requests under way as --concurrency %i allows, and no more",
    async (allowed) => {
      const seen = { open: 0, most: 0 };
      const server = await serving([], async (response) => {
        seen.most = Math.max(seen.most, ++seen.open);
        await filled;
        greet(response, seen.open--);
      });
      // No request is answered until the limit is reached, and any request beyond it has had time to come.
      const filled = vi
        .waitUntil(() => seen.open >= allowed, { timeout: 60_000 })
        .catch(() => {})
        .then(() => sleep(200));
      const { results: all } = await run(server, "--repeat", "8", "--concurrency", String(allowed));
      expect([seen.most, all[0].rate.passed]).toEqual([allowed, 8]);
    },
  );

  it("gets the whole suite under its only model's name", async () => {
    const models = new Set();
    const server = await serving(["only"], (response, { model }) => greet(response, models.add(model)));
    const all = await results(["--server", server.url, "--no-stream"]);
    expect(all.results).toHaveLength(readdirSync(inRepo("cases/live")).length);
    expect([...models]).toEqual(["only"]);
    const withStatus = (wanted) => all.results.filter(({ status }) => status === wanted);
    expect(withStatus("error")).toEqual([]);
    expect(withStatus("skip").map(({ reason }) => reason)).toEqual(
      ["messages", "messages", "responses", "responses"].map((route) => `The server has no /v1/${route}.`),
    );
    const failed = withStatus("fail");
    expect(failed.map((result) => [result.case, brief(result)[0]])).toEqual([
      ["live/tool-choice-named", "tool-choice-ignored:server"],
      ["live/tool-choice-required", "tool-choice-ignored:server"],
    ]);
  });

  it("keeps the faults that it showed before it hung", async () => {
    // The time is up when the server hangs, and never while it is still answering.
    let deadline;
    const timeout = vi.spyOn(AbortSignal, "timeout").mockImplementation(() => {
      deadline = new AbortController();
      return deadline.signal;
    });
    onTestFinished(() => timeout.mockRestore());
    let asked = 0;
    const { url } = await serving([], (response) =>
      asked++ === 0 ? response.writeHead(500).end() : deadline.abort(),
    );
    const options = { server: [url], stream: false, repeat: 2, concurrency: 1 };
    const [result] = (await runInProcess({ paths: [scratch({ "a.json": hello })], ...options })).results;
    expect([result.status, result.reason, ...brief(result)]).toEqual([
      "fail",
      expect.stringMatching(/--timeout/),
      "server-error:unknown",
    ]);
  });

  it("may have its API under another path, and fails if it ignores stream", async () => {
    const { url } = await mockServer((request, response) =>
      request.url === "/beta/chat/completions" ? greet(response) : response.writeHead(404).end(),
    );
    const [result] = (
      await results(["--server", `${url}/beta/chat/completions`], { cwd: scratch({ "cases/a.json": hello }) })
    ).results;
    expect([result.rate.passed, result.rate.runs, ...brief(result)]).toEqual([
      1,
      2,
      "stream-unterminated:server",
    ]);
  });

  it("is asked again after it was busy", async () => {
    let asked = 0;
    const server = await serving([], (response) =>
      asked++ === 0 ? response.writeHead(429, { "retry-after": "0" }).end() : greet(response),
    );
    expect([(await run(server, "--repeat", "2")).results[0].rate.passed, asked]).toEqual([2, 3]);
  });

  const IMPATIENT = ["--timeout", "1"];

  it.for([
    [
      "is out of quota",
      [],
      (response) =>
        response.writeHead(429, { "retry-after": new Date(Date.now() + 36e5).toUTCString() }).end(),
      /429.*stayed busy/,
    ],
    ["stays silent", [], () => {}, /no whole answer in 1 s. Raise --timeout/, IMPATIENT],
    [
      "only keeps the connection alive",
      [],
      (response) => {
        response.writeHead(200, { "content-type": "text/event-stream" });
        const timer = setInterval(() => response.write(": ping\n\n"), 50);
        response.on("close", () => clearInterval(timer));
      },
      /no whole answer/,
      IMPATIENT,
    ],
    ["wants to be paid", [], (response) => response.writeHead(402).end(), /402/],
    ["has several models", ["a", "b"], greet, /Name one with --model: a, b/],
  ])("could not be run, and has not failed, when it %s", async ([, models, handle, reason, flags = []]) => {
    const {
      code,
      results: [result],
    } = await run(await serving(models, handle), ...flags);
    expect([code, result.status, result.reason]).toEqual([2, "error", expect.stringMatching(reason)]);
  });
});

describe("matchers", () => {
  const calling = (...calls) => ({
    calls: calls.map(({ name, arguments: args }, at) => ({
      id: `c${at}`,
      name,
      arguments: JSON.stringify(args),
    })),
    finishReason: "tool_calls",
  });
  const fits = (wanted, value) =>
    verdict(calling(call("f", { value })), {
      request: { tools: [{ function: { name: "f" } }] },
      expect: { tool_calls: [call("f", { value: wanted })] },
    })[0] === "pass";

  it.for([
    [{ $contains: "ei" }, ["Leiden", [1, "ei"]], ["Delft", 3, ["Leiden"]]],
    [{ $pattern: "^\\d+$" }, ["42"], [42, "4 2"]],
    [{ $pattern: "^(a+)+$" }, ["aa"], [`${"a".repeat(60)}!`]],
    [{ $one_of: [1, { a: { $any: true } }] }, [1, { a: false }], ["1", {}]],
    [{ $any: true }, [0, "x", []], [null, "", undefined]],
    [{ $contains: "data" }, [{ $contains: "data" }], [{ $contains: "other" }, '{"$contains":"data"}']],
  ])("%j", ([wanted, good, bad]) => {
    expect([...good, ...bad].map((value) => fits(wanted, value))).toEqual([
      ...good.map(() => true),
      ...bad.map(() => false),
    ]);
  });

  it.for([{ $one_of: "x" }, { $Any: true }, { $contains: "x", $pattern: "x" }])(
    "that are mistyped in an argument are refused: %j",
    async (text) => {
      const cwd = scratch({
        "cases/a.json": { version: 1, request: NOTE_REQUEST, expect: { tool_calls: [call("f", { text })] } },
      });
      expect((await conform([], { cwd })).stderr).toMatch(/a.json:1:\d+: expect: \$\w+ makes no matcher/);
    },
  );

  it("let only a live model reorder its calls", () => {
    const [train, oven] = [call("next_train", { station: "Leiden" }), call("set_oven", { celsius: 180 })];
    const on = (live) =>
      verdict(calling(oven, train), { expect: { tool_calls: [train, oven] }, observed: { live } });
    expect([on(true), on(false)]).toEqual([["pass"], ["fail", "expectation:unknown"]]);
  });

  it.for([
    [{ $contain: "x" }, /expect.content: expected text, or one of \$contains/],
    [{ $pattern: "(" }, /expect: Invalid regular expression/],
  ])("are checked when the case is loaded: %j", async ([content, message]) => {
    const cwd = scratch({ "cases/a.json": { version: 1, request: NOTE_REQUEST, expect: { content } } });
    expect((await conform([], { cwd })).stderr).toMatch(message);
  });
});

it("gives Wilson's interval", () => {
  expect([computeRate(8, 10), computeRate(50, 100)]).toMatchObject([
    { low: 0.49, high: 0.943 },
    { low: 0.404, high: 0.596 },
  ]);
});
