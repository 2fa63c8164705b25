import { describe, expect, it } from "vitest";
import { brief } from "../support/cli.js";
import {
  answer,
  call,
  calling,
  judgeAll,
  judgeLast,
  result,
  system,
  TOOLS,
  tool,
  usage,
  user,
} from "./exchanges.js";

const RULES = "You keep the books of a bakery. Answer briefly, and read a file before you change it.";
const LOG = "Flour came on Monday, and yeast on Tuesday. ".repeat(5);
const START = [system(RULES), user("Go."), calling(call("a")), result("a", LOG)];
const NEXT = [calling(call("b", "write")), result("b")];
const FIRST = { messages: START, reply: NEXT[0], envelope: usage(1000, 21, 0) };

const following = (start, more) =>
  judgeLast(FIRST, {
    messages: [...start, ...NEXT],
    envelope: { ...usage(1100, 5, 100), timings: { prompt_ms: 5000 } },
    ...more,
  });

describe("a change by the client", () => {
  it("is quoted, with the tokens and the seconds that it cost", () => {
    const { findings, usage: figures } = following(START.with(0, system(`It is 10:42. ${RULES}`)));
    expect(findings).toMatchObject([
      {
        rule: "cache-lost",
        layer: "client",
        severity: "warning",
        params: { cause: "instructions", tokens: 920, seconds: 4.6 },
        evidence: { differences: [{ path: "request.messages[0]", offset: 0 }] },
      },
    ]);
    expect(findings[0].message).toMatch(/became "It is 10:42\..*920 tokens and 4\.6 s/);
    expect(figures).toMatchObject({ cached_tokens: 100, reprocessed_tokens: 920, reprocessed_seconds: 4.6 });
  });

  it("is quoted in whole words", () => {
    const at = (time) =>
      START.with(0, system(`You are a coding agent. The time is ${time}, approximately speaking. ${RULES}`));
    const { findings } = judgeLast(
      { ...FIRST, messages: at("09:41") },
      { messages: [...at("09:42"), ...NEXT] },
    );
    expect(findings[0].params).toMatchObject({
      was: "agent. The time is 09:41, approximately speaking",
      now: "agent. The time is 09:42, approximately speaking",
    });
  });

  it.each([
    ["tool-order", START, { tools: TOOLS.toReversed() }],
    ["tools", START, { tools: [...TOOLS, tool("search")] }],
    ["history", START.with(3, result("a", `${LOG}(read 2 turns ago)`)), {}],
  ])("is named as %s", (cause, start, request) => {
    expect(following(start, { request }).findings).toMatchObject([{ layer: "client", params: { cause } }]);
  });

  it("is one fault however often it comes, and is not hidden under another", () => {
    const at = (time, ...rest) => [system(`${RULES} It is ${time}.`), user("Go."), ...rest];
    const thinking = (id) => ({ ...calling(call(id)), reasoning_content: "Look first." });
    const template = "{{ reasoning_content }}";
    const results = judgeAll([
      { template, messages: at(1), reply: thinking("a") },
      { template, messages: at(2, calling(call("a")), result("a")), reply: NEXT[0] },
      { template, messages: at(3, calling(call("a")), result("a"), ...NEXT) },
    ]);
    expect(results.map(({ findings }) => findings.map(({ rule, caused_by }) => [rule, caused_by]))).toEqual([
      [],
      [
        ["reasoning-dropped", undefined],
        ["cache-lost", undefined],
      ],
      [["cache-lost", { case: "t#2", rule: "cache-lost" }]],
    ]);
  });

  it("is no fault if the server's count shows that it cost nothing", () => {
    const envelope = usage(1100, 5, 1020);
    expect(brief(following(START, { request: { tools: TOOLS.toReversed() }, envelope }))).toEqual([]);
  });
});

describe("no cache is said to be lost by", () => {
  it.each([
    ["a side request for a title", START.with(0, system("Write a title for this conversation.")), {}],
    ["a request for a summary, without tools", START, { tools: undefined }],
    ["a compaction that drops turns", [system(RULES), user("Summary: flour came.")], {}],
    ["a compaction that clears a result", START.with(3, result("a", "[cleared]")), {}],
    ["another model", START.with(0, system(`${RULES} Now.`)), { model: "small" }],
  ])("%s", (_, start, request) => {
    const { findings, turn, usage: figures } = following(start, { request });
    expect([findings, turn, figures.reprocessed_tokens]).toEqual([[], 2, undefined]);
  });

  it("a new conversation", () => {
    const { findings, turn } = judgeLast(FIRST, { messages: [system(`${RULES} Now.`), user("Go.")] });
    expect([findings, turn]).toEqual([[], 1]);
  });

  it("a turn that only adds to the last, although the time that the server lost is counted", () => {
    const { findings, usage: figures } = following(START);
    expect([findings, figures.reprocessed_tokens]).toEqual([[], 920]);
  });
});

describe("with the prompts at hand", () => {
  const question = `Please go through all of the accounts of the last year, one after the other. ${LOG}`;
  const opening = `Monday. ${question} <a>`;
  const first = { messages: [user(question)], request: { tools: [] }, prompt: opening, raw: "Done." };
  const second = (prompt, more) => ({
    messages: [user(question), answer("Done."), user("More.")],
    request: { tools: [] },
    prompt: `${prompt} More. <a>`,
    ...more,
  });
  const causes = (...exchanges) => judgeLast(...exchanges).findings.map(({ params }) => params.cause);

  it("the template is blamed for what the request does not explain", () => {
    expect(causes(first, second(`${opening}Done.`))).toEqual([]);
    expect(causes(first, second(`${opening} Done.`))).toEqual(["template"]);
    expect(causes(first, second(`${opening.replace("Mon", "Tues")}Done.`))).toEqual(["template-history"]);
  });

  it("the template is not blamed for a setting, or for an image that the client dropped", () => {
    const otherwise = `${opening.replace("Mon", "Tues")}Done.`;
    expect(causes(first, second(otherwise, { request: { tools: [], reasoning_effort: "low" } }))).toEqual([]);
    const parts = [
      { type: "text", text: question },
      { type: "image_url", image_url: {} },
    ];
    expect(causes({ ...first, messages: [user(parts)] }, second(otherwise))).toEqual([]);
  });

  it("the client is not blamed for a change that the prompt does not show", () => {
    const messages = [user(`${question}\n`), answer("Done."), user("More.")];
    expect(causes(first, second(`${opening}Done.`, { messages }))).toEqual([]);
  });

  it("a client that fills in a call's arguments is blamed, and stays in its conversation", () => {
    const filled = calling(call("a", "read", { path: "a", all: false }));
    const { turn, findings } = judgeLast(
      { prompt: opening, raw: "read path=a", reply: calling(call("a")) },
      { prompt: `${opening}read all=false path=a ok`, messages: [user("Go."), filled, result("a")] },
    );
    const lost = findings.find(({ rule }) => rule === "cache-lost");
    expect([turn, lost.params.cause]).toEqual([2, "reply"]);
  });

  it("the cost is estimated for a server that does not count its cached tokens", () => {
    const changed = second(`${opening.replace("Mon", "Tues")}Done.`, { envelope: usage(120) });
    const { findings } = judgeLast({ ...first, envelope: usage(100, 3) }, changed);
    expect(findings[0].params.tokens).toBe(102);
  });
});
