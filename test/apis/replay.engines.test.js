// Cases of the Messages and Responses APIs, replayed on real llama-server builds.
import { readFileSync } from "node:fs";
import { afterAll, expect, it } from "vitest";
import { parseCase } from "../../src/cases/load.ts";
import { brief, cleanUp, inRepo, results, scratch } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build } from "../support/needs.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { noteCall } from "../support/traffic.js";
import { CLIENTS, cued } from "./clients.js";
import { TRANSLATORS } from "./translate.js";

afterAll(cleanUp);

const folderOf = (cases) =>
  scratch({
    "cases/tools.jinja": TEST_TEMPLATE,
    ...Object.fromEntries(
      cases.map((data) => [
        `cases/${data.id}.json`,
        { version: 1, format: "qwen3-coder", ...data, template: "tools.jinja" },
      ]),
    ),
  });

async function verdicts(cases, ...args) {
  const run = await results(args, { cwd: folderOf(cases) });
  const verdict = (result) =>
    [result.status, ...brief(result).filter((rule) => rule.includes("server") && !rule.endsWith("?"))].join(
      " ",
    );
  return {
    ...run,
    verdicts: Object.fromEntries(run.results.map((result) => [result.case, verdict(result)])),
  };
}

const expecting = (text) => ({ tool_calls: [{ name: "post_note", arguments: { text } }] });
const on = (number) => ["--llama-server", build(number).path];

describeWith([build(9222)], "on build 9222", () => {
  it("the puppet gives a case the same verdict on all three APIs", async () => {
    const names = ["one-call", "plain-answer", "later-turn-call", "indented-code"];
    const cases = names.flatMap((name) => {
      const data = parseCase(readFileSync(inRepo(`cases/qwen3-coder/${name}.yaml`), "utf8"), name);
      return Object.entries(TRANSLATORS).map(([api, translate]) => ({
        ...data,
        id: `${name}-${api}`,
        api,
        request: translate(data.request),
      }));
    });
    const run = await verdicts(cases, ...on(9222));
    const lostSpace = "fail arguments-altered:server expectation:server parse-differs:server";
    expect(run.verdicts).toEqual(
      Object.fromEntries(cases.map(({ id }) => [id, id.startsWith("indented") ? lostSpace : "pass"])),
    );
    const streamed = run.results.find((result) => result.case === "one-call-responses");
    expect(streamed.findings[0]).toMatchObject({
      rule: "endpoint-dialect",
      attempts: expect.not.arrayContaining(["whole"]),
    });
  });

  it("a call that a limit cut is a fault only where the reply hides the limit", async () => {
    const output = noteCall("a long note").split(" note")[0];
    const cases = Object.entries(CLIENTS).map(([api, { request }]) => ({
      id: api,
      api,
      request: request("Go."),
      output,
      cut_off: true,
    }));
    const run = await verdicts(cases, ...on(9222));
    expect(run.verdicts).toEqual({ messages: "pass", responses: "fail finish-reason:server" });
    expect(run.results.flatMap(brief)).not.toContain("stream-differs:server?");
  });

  it("the puppet is cued past images and reminders, and takes a case's flags", async () => {
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
    const { messages, responses } = CLIENTS;
    const scripted = { output: noteCall("hi"), expect: expecting("hi") };
    const run = await verdicts(
      [
        {
          id: "reminder",
          api: "messages",
          request: messages.request("Go.", [
            {
              role: "assistant",
              content: [{ type: "tool_use", id: "a", name: "post_note", input: { text: "a" } }],
            },
            {
              role: "user",
              content: [
                { type: "tool_result", tool_use_id: "a", content: [image] },
                image,
                { type: "text", text: "Mind." },
              ],
            },
          ]),
          ...scripted,
        },
        {
          id: "image",
          api: "responses",
          request: responses.request("Go.", [
            { role: "user", content: [{ type: "input_image", image_url: "data:," }] },
          ]),
          ...scripted,
        },
        { id: "text", api: "responses", request: { ...responses.request(""), input: "Go." }, ...scripted },
        ...Object.entries(CLIENTS).map(([api, { request }]) => ({
          id: `unparsed-${api}`,
          api,
          request: request("Go."),
          server_args: ["--skip-chat-parsing"],
          output: noteCall("hi"),
          expect: { content: noteCall("hi"), tool_calls: [] },
        })),
      ],
      ...on(9222),
    );
    expect(Object.values(run.verdicts)).toEqual(Array(5).fill("pass"));
  });

  it("a live server is asked in the case's own API, whole and streamed", async () => {
    const model = scriptedModel({ lag: 128 });
    const { url } = await startServer(model.command(build(9222), "--api-key", "key"));
    const keyed = { ...model, cue: (...args) => model.cue(...args, { authorization: "Bearer key" }) };
    const cases = [];
    for (const [api, { request }] of Object.entries(CLIENTS))
      for (const text of ["hi", "ho"])
        cases.push({
          id: `${api}-${text}`,
          api,
          request: await cued(keyed, url, api, request, noteCall(text)),
          expect: expecting("hi"),
        });
    const run = await libraryResults(["--server", url], {
      cwd: folderOf(cases),
      env: { CONFORM_API_KEY: "key" },
    });
    expect(
      run.results.map((result) => [
        result.case,
        result.rate.passed,
        result.attempts.map(({ mode }) => mode).join(),
        brief(result),
      ]),
    ).toEqual([
      ["messages-hi", 2, "whole,streamed", []],
      ["messages-ho", 0, "whole,streamed", ["expectation:unknown?"]],
      ["responses-hi", 2, "whole,streamed", ["endpoint-dialect:server?"]],
      ["responses-ho", 0, "whole,streamed", ["endpoint-dialect:server?", "expectation:unknown?"]],
    ]);
  });
});

describeWith([build(6441)], "a build without these APIs", () => {
  it("skips their cases, and says why", async () => {
    const cases = Object.entries(CLIENTS).map(([api, { request }]) => ({
      id: api,
      api,
      request: request("Go."),
      output: "Hi.",
      expect: { content: "Hi." },
    }));
    const run = await verdicts(cases, ...on(6441));
    expect(run.results.map(({ status, reason }) => `${status}: ${reason}`)).toEqual([
      "skip: This build lacks /v1/messages.",
      "skip: This build lacks /v1/responses.",
    ]);
  });
});
