import { afterAll, describe, expect, it } from "vitest";
import { brief, cleanUp, conform, inRepo, results, scratch, startRecorder } from "../support/cli.js";
import { python } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);

const RUBRA = inRepo("examples/rubra.js");
const outcomes = (run) => run.results.map((result) => [result.status, ...brief(result)].join(" "));
const saying = (...outputs) =>
  Object.fromEntries(
    outputs.map((output, index) => [
      `cases/${index}.json`,
      { version: 1, format: "hermes", request: NOTE_REQUEST, output, expect: { content: output } },
    ]),
  );

const MOODY = `
let served = 0;
export function parse({ output, chunks, stream }) {
  console.log("chatter");
  if (output === "crash") process.exit(3);
  if (output === "throw") throw new Error("no good");
  while (output === "hang");
  if (output === "skip") return undefined;
  if (output === "count") return { content: "count", reasoning_content: String(++served > 2 || "") };
  return stream ? chunks.slice(output === "drop a chunk" ? 1 : 0).map((content) => ({ content })) : { content: output };
}`;

describe("a parser of someone else's", () => {
  it("fails only the case on which it crashes, throws or hangs, and gets whole and chunked input", async () => {
    const cwd = scratch({
      "moody.mjs": MOODY,
      ...saying("crash", "fine", "throw", "hang", "skip", "drop a chunk", "fine again"),
    });
    const run = await results(["--parser", "moody.mjs", "--timeout", "5"], { cwd });
    const died = "fail server-error:server";
    expect(outcomes(run)).toEqual([
      died,
      "pass",
      died,
      died,
      "skip",
      "fail expectation:server parse-differs:server stream-differs:server",
      "pass",
    ]);
    expect([0, 2, 3].map((index) => run.results[index].findings[0].message)).toEqual([
      "The parser failed: it exited with code 3: chatter",
      "The parser failed: no good",
      "The parser failed: it gave no answer in 5 s",
    ]);
  });

  it("lives as one process from case to case", async () => {
    const run = await results(["--parser", "mine=moody.mjs"], {
      cwd: scratch({ "moody.mjs": MOODY, ...saying("count", "count") }),
    });
    expect(run.results.map(({ target, reply }) => [target, reply.reasoning_content])).toEqual([
      ["mine", undefined],
      ["mine", "true"],
    ]);
  });

  it("is a broken set-up, not a failed case, when it cannot start", async () => {
    const run = await conform(["--parser-cmd", "no-such-parser --flag=1"], {
      cwd: scratch(saying("a", "b")),
    });
    expect([run.code, run.stdout]).toEqual([
      2,
      expect.stringMatching(
        /2 could not run: the parser no-such-parser --flag=1 exited with code 127: .*not found/,
      ),
    ]);
  });
});

describe("a format that a module declares", () => {
  const call = 'starttoolcall{"name": "post_note", "arguments": {"text": "endtoolcall"}}endtoolcall';

  it("gets a column, in which the example's cases pass", async () => {
    const run = await results([inRepo("examples/rubra-cases"), "--parser", RUBRA]);
    expect(run.results.map(({ target, status, format }) => `${target} ${format} ${status}`)).toEqual(
      Array(3).fill("rubra.js rubra pass"),
    );
  });

  it("is recognised by parse", async () => {
    const { stdout } = await conform(["parse", "--formats", RUBRA], { input: call });
    expect(JSON.parse(stdout).tool_calls[0].function).toEqual({
      name: "post_note",
      arguments: '{"text": "endtoolcall"}',
    });
  });

  it("is blamed for while recording", async () => {
    const upstream = await mockServer((_, response) =>
      response.end(
        JSON.stringify({ ...JSON.parse(completion({ content: call })), __verbose: { content: call } }),
      ),
    );
    const recorder = await startRecorder(["--upstream", upstream.url, "--formats", RUBRA]);
    await chatText(recorder.url, NOTE_REQUEST);
    await recorder.waitFor(/^#1 /m);
    expect((await recorder.stop()).stdout).toContain("call-in-content [server] A call to post_note");
  });

  it.each([
    [
      { syntax: "json-list", open: "<c>", keys: { name: "tool", arguments: "with" } },
      '<c>[{"tool":"f","with":{"a":"b"}}]',
    ],
    [{ syntax: "python-list", open: "<c>", close: "</c>" }, "<c>[f(a='b')]</c>"],
    [
      {
        syntax: "tags",
        open: "<c ",
        afterName: ">",
        close: "</c>",
        parameter: { open: "<p ", afterKey: ">", close: "</p>" },
      },
      "<c f><p a>b</p></c>",
    ],
  ])("may have the syntax %j", async (calls, input) => {
    const cwd = scratch({
      "own.mjs": `export const formats = ${JSON.stringify([{ id: "own", calls, thinking: { open: "((", close: "))" } }])};`,
    });
    const { stdout } = await conform(["parse", "--formats", "own.mjs", "--format", "own"], {
      cwd,
      input: `((Hm.))${input}`,
    });
    expect(JSON.parse(stdout)).toMatchObject({
      reasoning_content: "Hm.",
      tool_calls: [{ function: { name: "f", arguments: '{"a":"b"}' } }],
    });
  });
});

describeWith([python], "the adapter around mistral-common", () => {
  it("agrees with the corpus, except that it throws on cut-off output", async () => {
    const command = `"${python.path}" "${inRepo("examples/mistral_common_adapter.py")}"`;
    const run = await results([
      "--grep",
      "^mistral-nemo/|^hermes/one-call",
      "--parser-cmd",
      `mistral=${command}`,
    ]);
    expect(
      run.results.filter(({ status }) => status !== "pass").map(({ case: id, status }) => `${id} ${status}`),
    ).toEqual(["hermes/one-call skip", "mistral-nemo/cut-off-call fail"]);
    expect(run.results.length).toBeGreaterThan(20);
  });
});
