// The recorder in front of real llama-server builds.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { afterAll, beforeAll, expect, it } from "vitest";
import { brief, cleanUp, conform, results, scratch, startRecorder } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { ODD_TOKENS, scriptedModel, startServer } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat, chatText, exchangesIn, NOTE_REQUEST, noteCall, recordingsIn } from "../support/traffic.js";

let model;
beforeAll(() => {
  model = scriptedModel();
});
afterAll(cleanUp);

/** Outputs of one length, so that timings alone cannot tell them apart, and a few that are hard on a log reader. */
const OUTPUTS = [
  ...Array.from({ length: 16 }, (_, index) => noteCall(`note ${index + 10}`)),
  noteCall("note 10"),
  noteCall("it's \"quoted\"\n'\nand Grüße 😀"),
  `Odd${ODD_TOKENS[1]}token`,
  "slot process_toke: id  0 | task 1 | n_decoded = 1, n_remaining = 9, next token:   101 'b'\nis a log line",
];

async function stopAndRead(recorder, count) {
  for (let number = 1; number <= count; number++) await recorder.waitFor(new RegExp(`^#${number} `, "m"));
  expect((await recorder.stop()).code).toBe(0);
  return exchangesIn(recorder.folder);
}

for (const number of [6441, 8224, 9222])
  describeWith([build(number)], `20 streams at once on 4 slots of build ${number}`, () => {
    it("are each recorded with exactly their raw output, and promote to cases that pass", async () => {
      const recorder = await startRecorder(["--", ...model.command(build(number), "-np", "4")]);
      // Build 6441 does not know this format, and with tools its grammar would forbid it.
      const asked = number === 6441 ? { messages: NOTE_REQUEST.messages } : NOTE_REQUEST;
      const requests = await Promise.all(OUTPUTS.map((output) => model.cue(recorder.url, asked, output)));
      await Promise.all(
        requests.map((request, user) =>
          chatText(recorder.url, { ...request, user: `${user}`, stream: true }),
        ),
      );
      const exchanges = await stopAndRead(recorder, OUTPUTS.length);
      const byUser = exchanges.map(({ request, raw, rawMissing }) => [
        JSON.parse(Buffer.from(request.body)).user,
        raw?.text ?? rawMissing,
      ]);
      expect(Object.fromEntries(byUser)).toEqual({ ...OUTPUTS });

      expect((await conform(["promote", "recordings"], { cwd: recorder.cwd })).code).toBe(0);
      const run = await libraryResults([], { cwd: recorder.cwd });
      expect(run.results.map(({ status }) => status)).toEqual(OUTPUTS.map(() => "pass"));
    });
  });

describeWith([build(8224), build(9222)], "the whole loop", () => {
  it("records a lost space through the OpenAI SDK, and its case fails on that build alone", async () => {
    const recorder = await startRecorder([
      "--",
      ...model.command(build(9222), "--api-key", "s3cret-key", "--reasoning-budget", "-1"),
    ]);
    const client = new OpenAI({
      baseURL: `${recorder.url}/v1`,
      apiKey: "s3cret-key",
      defaultHeaders: { cookie: "a=s3cret-cookie" },
      defaultQuery: { key: "s3cret-query" },
    });
    const cue = (output) =>
      model.cue(recorder.url, NOTE_REQUEST, output, { authorization: "Bearer s3cret-key" });
    const whole = await client.chat.completions.create(await cue(noteCall("fine")));
    const streamed = await client.chat.completions
      .stream(await cue(noteCall("    indented")))
      .finalChatCompletion();
    expect(whole).not.toHaveProperty("__verbose");
    expect(
      [whole, streamed].map(
        ({ choices }) => JSON.parse(choices[0].message.tool_calls[0].function.arguments).text,
      ),
    ).toEqual(["fine", "   indented"]);

    const [first, second] = await stopAndRead(recorder, 2);
    expect(recorder.stdout).toMatch(/#1 ok +post_note\(\{"text":"fine"\}\)/);
    expect(recorder.stdout).toMatch(/#2 FAIL post_note.*\n.*\[server\].*arguments\.text/);
    expect(first.server).toMatchObject({
      args: ["--jinja", "--reasoning-budget", "-1"],
      props: { model_path: model.path },
    });
    expect(second.prompt).toMatch(/^<\|im_start\|>system\nTools:.*<\|im_start\|>assistant\n$/s);
    expect(second.response.chunks.reduce((sum, [, bytes]) => sum + bytes, 0)).toBe(
      second.response.body.length,
    );
    const file = recordingsIn(recorder.folder)[0];
    expect(readFileSync(file, "utf8")).not.toContain("s3cret");
    expect([recorder.folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    await expect(fetch(`http://${/Recording (\S+)/.exec(recorder.stdout)[1]}/health`)).rejects.toThrow();

    const { cwd } = recorder;
    expect(
      (await results(["recordings"], { cwd })).results.map(({ target, status }) => `${target} ${status}`),
    ).toEqual(["recorded pass", "recorded fail"]);
    await conform(["promote", "recordings", "--exchange", "2"], { cwd });
    const run = await results(
      ["--llama-server", `old=${build(8224).path}`, "--llama-server", `new=${build(9222).path}`],
      { cwd },
    );
    expect(run.results.map(({ target, status }) => `${target} ${status}`)).toEqual(["old pass", "new fail"]);
    expect(run.results[1].findings[0]).toMatchObject({
      layer: "server",
      evidence: {
        differences: [{ path: "tool_calls[0].arguments.text", expected: "    indented", offset: 3 }],
      },
    });
    expect(run.code).toBe(1);

    const path = join(
      cwd,
      "cases",
      readdirSync(join(cwd, "cases")).find((name) => name.endsWith(".yaml")),
    );
    writeFileSync(path, "# edited");
    const again = await conform(["promote", "recordings", "--exchange", "2"], { cwd });
    expect([again.code, readFileSync(path, "utf8")]).toEqual([2, "# edited"]);
    expect(again.stderr).toContain("--force");
  });
});

describeWith([build(9222)], "a server that is already running", () => {
  const VANISHING = `One${ODD_TOKENS[0]} two`;
  let url;
  let log;
  beforeAll(async () => {
    log = join(scratch(), "server.log");
    ({ url } = await startServer(
      model.command(build(9222), "--verbose", "--log-file", log, "--log-colors", "on"),
    ));
  });

  it("gives raw output through its log, with dropped special tokens restored and stop words cut", async () => {
    const recorder = await startRecorder(["--upstream", `${url}/v1/`, "--server-log", log]);
    await chatText(recorder.url, { ...(await model.cue(url, NOTE_REQUEST, VANISHING)), stream: true });
    await chatText(recorder.url, {
      ...(await model.cue(url, NOTE_REQUEST, "Yes. HALT more")),
      stop: ["HALT"],
    });
    const raws = (await stopAndRead(recorder, 2)).map(({ raw }) => raw);
    expect(raws).toMatchObject([
      { text: VANISHING, source: "log", vanished: [ODD_TOKENS[0]] },
      { text: "Yes. " },
    ]);
    expect(recorder.stderr).toBe("");
  });

  it("gives raw output with --unstream, while the SDK sees a stream", async () => {
    const recorder = await startRecorder(["--upstream", url, "--unstream"]);
    const client = new OpenAI({ baseURL: `${recorder.url}/v1`, apiKey: "none" });
    const output = `${VANISHING}\n${noteCall("hi")}`;
    const request = {
      ...(await model.cue(url, NOTE_REQUEST, output)),
      stream_options: { include_usage: true },
    };
    const { choices, usage } = await client.chat.completions.stream(request).finalChatCompletion();
    expect(choices[0]).toMatchObject({
      finish_reason: "tool_calls",
      message: { tool_calls: [{ function: { name: "post_note", arguments: '{"text":"hi"}' } }] },
    });
    expect(usage.completion_tokens).toBeGreaterThan(0);
    expect(await stopAndRead(recorder, 1)).toMatchObject([
      { unstreamed: true, raw: { text: output, source: "verbose" } },
    ]);
  });

  it("says at the start that streams will lack raw output, and promotes them as only observed", async () => {
    const recorder = await startRecorder(["--upstream", url]);
    await recorder.waitFor(/Captures.*\n/);
    expect(recorder.stderr).toMatch(/raw output: NO.*--server-log FILE.*--unstream.*template: yes/);
    const request = await model.cue(url, NOTE_REQUEST, noteCall("hi"));
    await chatText(recorder.url, { ...request, stream: true });
    await chatText(recorder.url, request);
    expect((await stopAndRead(recorder, 2)).map(({ raw }) => raw?.text)).toEqual([undefined, noteCall("hi")]);
    const { stderr } = await conform(["promote", "recordings"], { cwd: recorder.cwd });
    expect(stderr).toMatch(
      /^warning: \S+-1\.yaml needs review: expect is only what the server was observed to reply[^\n]*\n$/,
    );
  });

  it("attaches nothing from the log of another server", async () => {
    const other = await startServer(model.command(build(9222)));
    const recorder = await startRecorder(["--upstream", other.url, "--server-log", log]);
    await recorder.waitFor(/Captures.*\n/);
    expect(recorder.stderr).toContain("does not show this server's requests");
    const request = { ...(await model.cue(url, NOTE_REQUEST, "Same words")), stream: true };
    await Promise.all([chatText(recorder.url, request), chatText(url, request)]);
    expect(await stopAndRead(recorder, 1)).toMatchObject([
      { raw: undefined, rawMissing: expect.stringContaining("does not show this reply") },
    ]);
  });

  it("is replayed live, whole and streamed", async () => {
    const request = await model.cue(url, NOTE_REQUEST, noteCall("hi"));
    const caseFor = (text) => ({
      version: 1,
      request,
      expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
    });
    const cwd = scratch({
      "cases/right.json": caseFor("hi"),
      "cases/scripted.json": { ...caseFor("hi"), output: "x" },
      "cases/wrong.json": caseFor("ho"),
    });
    const run = await libraryResults(["--server", url, "--strict"], { cwd });
    expect(run.results.map((result) => [result.status, ...brief(result)])).toEqual([
      ["pass"],
      ["skip"],
      ["fail", "expectation:model"],
    ]);
    expect(run.results[0].attempts.map(({ mode }) => mode)).toEqual(["whole", "streamed"]);
  });

  it("gives its template, as do its model file and a recording of it", async () => {
    const recorder = await startRecorder(["--upstream", url, "--unstream"]);
    await chatText(recorder.url, await model.cue(url, NOTE_REQUEST, "Hi"));
    await stopAndRead(recorder, 1);
    for (const source of [url, model.path, recorder.folder])
      expect((await conform(["template", source])).stdout).toContain("A small template for tests");
  });
});

describeWith([build(9222)], "a client that leaves", () => {
  it("stops the generation, and what was generated is kept", async () => {
    const recorder = await startRecorder(["--", ...model.command(build(9222), "-np", "1")]);
    const leave = new AbortController();
    const request = {
      ...(await model.cue(recorder.url, { messages: NOTE_REQUEST.messages }, "Some words first ")),
      stream: true,
      ignore_eos: true,
    };
    const reader = (await chat(recorder.url, request, { signal: leave.signal })).body
      .pipeThrough(new TextDecoderStream())
      .getReader();
    for (let seen = ""; seen.split("data:").length < 18; ) seen += (await reader.read()).value;
    leave.abort();
    const [{ ending, raw }] = await stopAndRead(recorder, 1);
    expect([ending, raw.text.slice(0, 16)]).toEqual(["client-abort", "Some words first"]);
    expect(raw.tokens.length).toBeLessThan(10_000);
  });
});

describeWith([build(9222), templates], "a reply that turns into an error", () => {
  it("keeps its raw output, which shows that the server is at fault", async () => {
    const template = readFileSync(join(templates.path, "meta-llama-Llama-3.1-8B-Instruct.jinja"), "utf8");
    const llama = scriptedModel({ template, format: "llama3" });
    const recorder = await startRecorder(["--", ...llama.command(build(9222))]);
    const output = "A set looks like {one, two} in maths.";
    const request = await llama.cue(recorder.url, NOTE_REQUEST, output);
    expect((await chat(recorder.url, request)).status).toBe(500);
    await recorder.waitFor(/#1 /);
    await chatText(recorder.url, { ...request, stream: true });
    expect((await stopAndRead(recorder, 2)).map(({ raw }) => raw?.text)).toEqual([output, output]);
    expect(recorder.stdout).toMatch(/server-error \[server\].*stream-error \[server\]/s);
  });
});
