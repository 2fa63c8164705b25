// Raw output and prompts that are hard to get right, on real builds. Builds after 9222 log far less, and no
// registry has one: name such a binary in CONFORM_NEWER_BUILD to run these on it too.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { CLIENTS, cued } from "../apis/clients.js";
import { brief, cleanUp, conform, results, scratch, startRecorder } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { ODD_TOKENS, scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat, chatText, exchangesIn, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const { CONFORM_NEWER_BUILD } = process.env;
const NEWER = CONFORM_NEWER_BUILD ? { path: CONFORM_NEWER_BUILD } : { lack: "needs CONFORM_NEWER_BUILD" };
const BUILDS = [["build 9222", build(9222)], ...(NEWER.path ? [["a newer build", NEWER]] : [])];

async function stopAndRead(recorder, count) {
  await recorder.waitFor(new RegExp(`^#${count} `, "m"));
  await recorder.stop();
  return exchangesIn(recorder.folder);
}

const rawOf = ({ raw, rawMissing }) => raw?.text ?? rawMissing;
const publishers = (file, format) =>
  scriptedModel({ template: readFileSync(join(templates.path, file), "utf8"), format });
const post = (url, path, body) => fetch(url + path, { method: "POST", body: JSON.stringify(body) });

for (const [name, binary] of BUILDS) {
  describeWith([binary], name, () => {
    it("has its log recognised, and gives the raw output of whole replies on every API", async () => {
      const model = scriptedModel({ lag: 128 });
      const recorder = await startRecorder(["--", ...model.command(binary, "-np", "4")]);
      expect(recorder.stdout).toContain("Captures raw output: yes.");
      const outputs = [noteCall("note 10"), noteCall("10 note"), "Yes.", "Yes!", "?"];
      for (const [api, client] of Object.entries(CLIENTS)) {
        const asked = outputs.map((output, index) =>
          cued(model, recorder.url, api, (text) => client.request(text, [], { metadata: { index } }), output),
        );
        await Promise.all((await Promise.all(asked)).map((request) => client.whole(recorder.url, request)));
      }
      const exchanges = await stopAndRead(recorder, 2 * outputs.length);
      const sent = exchanges.map(({ request }) => JSON.parse(request.body));
      expect(exchanges.map(rawOf)).toEqual(sent.map(({ metadata }) => outputs[metadata.index]));
      // The cues are the only part in which these requests differ.
      const cuesIn = (text) => text.match(/\p{Co}+/u)[0];
      for (const key of ["prompt", "converted"])
        expect(exchanges.map((exchange) => cuesIn(exchange[key]))).toEqual(
          sent.map((request) => cuesIn(JSON.stringify(request))),
        );
      expect(recorder.stderr).not.toContain("probe");
    });

    it("gives raw output from its slots without a log, but none that has lost a special token", async () => {
      const model = scriptedModel({ lag: 128 });
      const { url } = await startServer(["env", "LLAMA_SERVER_SLOTS_DEBUG=1", ...model.command(binary)]);
      const recorder = await startRecorder(["--upstream", url]);
      const outputs = [noteCall("hi"), `One${ODD_TOKENS[0]} two`];
      for (const [index, output] of outputs.entries()) {
        await chatText(recorder.url, { ...(await model.cue(url, NOTE_REQUEST, output)), stream: true });
        await recorder.waitFor(new RegExp(`^#${index + 1} `, "m"));
      }
      expect((await stopAndRead(recorder, 2)).map(({ raw }) => raw)).toEqual([
        { text: outputs[0], source: "slots" },
        undefined,
      ]);
    });

    it("has the variables that its own help names recorded, or switched off", async () => {
      const cwd = scratch();
      const env = {
        LLAMA_CHAT_TEMPLATE_KWARGS: '{"build":"older"}',
        LLAMA_ARG_CHAT_TEMPLATE_KWARGS: '{"build":"newer"}',
        LLAMA_ARG_NO_PREFILL_ASSISTANT: "1",
        LLAMA_ARG_REASONING_PRESERVE: "on",
        LLAMA_LOG_FILE: "server.log",
        LLAMA_ARG_LOG_FILE: "server.log",
      };
      const model = scriptedModel({ template: `{{- build -}}${TEST_TEMPLATE}`, lag: 128 });
      const recorder = await startRecorder(["--", ...model.command(binary, "--log-jsonl")], { cwd, env });
      await chatText(recorder.url, await model.cue(recorder.url, NOTE_REQUEST, "Hi"));
      const [{ server, prompt, raw }] = await stopAndRead(recorder, 1);
      const used = prompt.slice(0, 5);
      expect(server.args).toEqual([
        ...["--chat-template-kwargs", `{"build":"${used}"}`],
        ...(used === "newer" ? ["--reasoning-preserve"] : []),
        ...["--no-prefill-assistant", "--jinja"],
      ]);
      expect([raw.text, existsSync(join(cwd, "server.log"))]).toEqual(["Hi", false]);
    });
  });

  describeWith([binary, templates], `${name}, where it fails`, () => {
    it("gives each parse error its own raw output, in turn, at once and from a log attached later", async () => {
      const model = publishers("meta-llama-Llama-3.1-8B-Instruct.jinja", "llama3");
      const log = join(scratch(), "server.log");
      const { url } = await startServer(model.command(binary, "-lv", "5", "--log-file", log));
      const outputs = ["A set is {one, two} here.", "A pair is {six, ten} here.", "All is well."];
      const asking = (content, output) =>
        model.cue(url, { ...NOTE_REQUEST, messages: [{ role: "user", content }] }, output);
      const alike = await Promise.all(outputs.map((output) => asking("Go.", output)));
      const unlike = await Promise.all(
        outputs.map((output, index) => asking("Go on. ".repeat(index + 1), output)),
      );
      const [live, bare] = await Promise.all([
        startRecorder(["--upstream", url, "--server-log", log]),
        startRecorder(["--upstream", url]),
      ]);
      const statuses = [];
      for (const request of alike) statuses.push((await chat(live.url, request)).status);
      expect(statuses).toEqual([500, 500, 200]);
      await Promise.all(unlike.map((request, user) => chatText(live.url, { ...request, user: `${user}` })));
      const byUser = (exchanges) =>
        exchanges.toSorted((...pair) =>
          pair.map(({ request }) => JSON.parse(request.body).user).reduce((a, b) => a - b),
        );
      const exchanges = await stopAndRead(live, 6);
      expect([...exchanges.slice(0, 3), ...byUser(exchanges.slice(3))].map(rawOf)).toEqual([
        ...outputs,
        ...outputs,
      ]);
      expect((await libraryResults([live.folder])).results.slice(0, 3).map(brief)).toEqual([
        ["server-error:server"],
        ["server-error:server"],
        [],
      ]);

      for (const request of unlike) await chatText(bare.url, request);
      await stopAndRead(bare, 3);
      await conform(["attach", bare.folder, "--server-log", log]);
      expect((await exchangesIn(bare.folder)).map(rawOf)).toEqual(outputs);
    });

    it.each([false, true])(
      "keeps the output up to the token that it aborts on, with stream: %s",
      async (stream) => {
        const model = publishers("meetkai-functionary-medium-v3.2.jinja", "functionary-v3.2");
        const recorder = await startRecorder(["--", ...model.command(binary, "-np", "1")]);
        const parameters = { type: "object", properties: {} };
        const tools = ["next_train", "set_oven"].map((name) => ({
          type: "function",
          function: { name, parameters },
        }));
        const asked = { messages: NOTE_REQUEST.messages, tools, parallel_tool_calls: true, stream };
        const outputs = ["next_train\n{}", "next_train\n{}>>>set_oven\n{}"];
        for (const output of outputs)
          await chatText(recorder.url, await model.cue(recorder.url, asked, output)).catch(() => {});
        expect((await stopAndRead(recorder, 2)).map(({ raw }) => [raw?.text, raw?.unfinished])).toEqual([
          [outputs[0], undefined],
          ["next_train\n{}>>>", true],
        ]);
        const [healthy, aborted] = (await results([recorder.folder])).results;
        expect([healthy.status, aborted.status]).toEqual(["pass", "fail"]);
        expect(
          aborted.findings.filter(({ severity }) => severity === "error").map(({ layer }) => layer),
        ).toEqual(["server"]);
      },
    );
  });
}

const THINKING_TEMPLATE = TEST_TEMPLATE.replace(
  "'\\n' + (message.content or '')",
  "'\\n' + (message.reasoning_content or '') + (message.content or '')",
);
const THOUGHT = "The note is short, so I post it.";
const THINKING_TURNS = CLIENTS.messages.answer(
  {
    content: [
      { type: "thinking", thinking: THOUGHT, signature: "" },
      { type: "tool_use", id: "a", name: "post_note", input: { text: "hi" } },
    ],
  },
  "Posted.",
);

for (const [name, binary, keepsThinking] of [
  ["build 8224", build(8224), false],
  ...BUILDS.map((each) => [...each, true]),
])
  describeWith([binary], `the thinking in a Messages request to ${name}`, () => {
    const request = CLIENTS.messages.request("Post it.", THINKING_TURNS, { max_tokens: 2 });
    const aboutPrompt = (result) =>
      brief(result).filter((finding) => /^(?:reasoning-dropped|prompt-)/.test(finding));
    let url;
    let log;
    beforeAll(async () => {
      log = join(scratch(), "server.log");
      const model = scriptedModel({ template: THINKING_TEMPLATE, lag: 128 });
      ({ url } = await startServer(model.command(binary, "-lv", "5", "--log-file", log)));
    });
    async function recorded(...flags) {
      const recorder = await startRecorder(["--upstream", url, ...flags]);
      for (const stream of [false, true])
        await (await post(recorder.url, "/v1/messages", { ...request, stream })).text();
      const prompts = (await stopAndRead(recorder, 2)).map(({ prompt }) => prompt?.includes(THOUGHT));
      return { prompts, findings: (await results([recorder.folder])).results.map(aboutPrompt) };
    }

    it("is in the stored prompt only if the server kept it, and its loss is the server's", async () => {
      const findings = keepsThinking ? [] : ["reasoning-dropped:server?"];
      expect(await recorded("--server-log", log)).toEqual({
        prompts: [keepsThinking, keepsThinking],
        findings: [findings, findings],
      });
    });

    it("leaves no prompt without a log, unless the server counts as many tokens", async () => {
      const prompt = keepsThinking || undefined;
      expect(await recorded()).toEqual({ prompts: [prompt, prompt], findings: [[], []] });
    });

    it("is checked in the same way on a live server", async () => {
      const cwd = scratch({
        "cases/a.json": { version: 1, api: "messages", request, expect: { content: "Not said" } },
      });
      const [{ status, detail }] = (await libraryResults(["--server", url, "--strict"], { cwd })).results;
      expect([status, detail.prompt?.includes(THOUGHT)]).toEqual(["fail", keepsThinking || undefined]);
    });
  });

describeWith([NEWER], "a build that keeps a stream for its client to resume", () => {
  it.each([
    ["resumes", "GET", "complete"],
    ["stops", "DELETE", "client-abort"],
  ])("has it recorded rightly when the client leaves, and then %s it", async (_, method, ending) => {
    const model = scriptedModel({ lag: 128 });
    const recorder = await startRecorder(["--", ...model.command(NEWER)]);
    const cuedRequest = await model.cue(recorder.url, { messages: NOTE_REQUEST.messages }, "Some words ");
    const request = {
      ...cuedRequest,
      stream: true,
      ignore_eos: true,
      max_tokens: method === "GET" ? 1500 : 15_000,
    };
    const { body } = await chat(recorder.url, request, { headers: { "x-conversation-id": "a/b" } });
    await body.cancel();
    const rest = await (await fetch(`${recorder.url}/v1/stream?conv_id=a%2Fb`, { method })).text();
    const [exchange] = await stopAndRead(recorder, 1);
    expect([exchange.ending, `${exchange.response.body}` === rest]).toEqual([ending, method === "GET"]);
  });
});
