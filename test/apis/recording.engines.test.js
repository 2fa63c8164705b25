// The Messages and Responses APIs, recorded in front of a real llama-server.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { toChat } from "../../src/engines/llama-cpp/chat-conversion.ts";
import { LlamaClient } from "../../src/engines/llama-cpp/server/client.ts";
import { brief, cleanUp, conform, results, scratch, startRecorder } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { exchangesIn, noteCall } from "../support/traffic.js";
import { anthropic, CLIENTS, cued, openai } from "./clients.js";

let model;
beforeAll(() => {
  model = scriptedModel({ lag: 128 });
});
afterAll(cleanUp);

/** Of one length, or with the same words, or the same altogether, so that nothing simple tells them apart. */
const OUTPUTS = [
  ...Array.from({ length: 7 }, (_, index) => noteCall(`note ${index + 10}`)),
  noteCall("note 10"),
  noteCall("10 note"),
  noteCall("note-10"),
  noteCall("it's \"quoted\"\n'\nand Grüße 😀"),
  "Yes.",
  "Yes!",
  "Yes, yes.",
  "?",
  "",
];

async function stopAfter(recorder, count) {
  for (let number = 1; number <= count; number++) await recorder.waitFor(new RegExp(`^#${number} `, "m"));
  expect((await recorder.stop()).code).toBe(0);
}

const errors = (result) => brief(result).filter((finding) => !finding.endsWith("?"));

describeWith([build(9222)], "build 9222", () => {
  describe.each(Object.entries(CLIENTS))("on the %s API", (api, client) => {
    it("gives each of 16 streams on 4 slots exactly its raw output", async () => {
      const recorder = await startRecorder(["--", ...model.command(build(9222), "-np", "4")]);
      const requests = await Promise.all(
        OUTPUTS.map((output, index) =>
          cued(model, recorder.url, api, (text) => client.request(text, [], { metadata: { index } }), output),
        ),
      );
      await Promise.all(requests.map((request) => client.streamed(recorder.url, request)));
      await stopAfter(recorder, OUTPUTS.length);
      const raws = (await exchangesIn(recorder.folder)).map(({ request, raw, rawMissing }) => [
        JSON.parse(Buffer.from(request.body)).metadata.index,
        raw?.text ?? rawMissing,
      ]);
      expect(Object.fromEntries(raws)).toEqual({ ...OUTPUTS });
      const run = await libraryResults(["recordings"], { cwd: recorder.cwd });
      expect(run.results.flatMap(errors)).toEqual(["empty-reply:model"]);
    });

    it("follows a tool loop, blames the server for a lost space, and promotes it with its flags", async () => {
      const flags = ["--reasoning-format", "deepseek"];
      const recorder = await startRecorder(["--", ...model.command(build(9222), ...flags)]);
      const { url, cwd } = recorder;
      const opening = await cued(model, url, api, client.request, noteCall("fine"));
      const first = await client.whole(url, opening);
      const said = toChat(api, opening).messages.at(-1).content[0].text;
      const next = (result) => client.request("Go.", client.answer(first, result));
      const second = JSON.stringify(await cued(model, url, api, next, noteCall("    indented")));
      await client.streamed(url, JSON.parse(second.replace('"Go."', JSON.stringify(said))));
      if (api === "messages") await anthropic(url).messages.countTokens(opening);
      await stopAfter(recorder, 2);

      const [one, two, ...rest] = (await libraryResults(["recordings"], { cwd })).results;
      expect([one.status, brief(one), errors(two), rest]).toEqual([
        "pass",
        [],
        ["arguments-altered:server", "parse-differs:server"],
        [],
      ]);
      expect([two.conversation, two.turn]).toEqual([one.case, 2]);

      expect((await conform(["promote", "recordings", "--exchange", "2"], { cwd })).code).toBe(0);
      const file = readdirSync(join(cwd, "cases")).find((name) => name.endsWith(".yaml"));
      const text = readFileSync(join(cwd, "cases", file), "utf8");
      expect(text).toContain(`api: ${api}\n`);
      expect(text).toContain("server_args:\n  - --jinja\n  - --reasoning-format\n  - deepseek\n");
      expect(text).not.toMatch(/^ {2}stream:/m);
      expect((await libraryResults([], { cwd })).results.map(({ status }) => status)).toEqual(["pass"]);
    });
  });

  describe("alone", () => {
    let url;
    let log;
    beforeAll(async () => {
      log = join(scratch(), "server.log");
      ({ url } = await startServer(model.command(build(9222), "--verbose", "--log-file", log)));
    });
    const fromLog = async (count) => {
      let run;
      const read = async () => {
        run = await results([log]);
        // The log has a reply's raw output before it has the reply's end.
        return run.results.filter(({ raw, attempts }) => raw !== null && attempts[0].finish_reason).length;
      };
      await expect.poll(read).toBe(count);
      return run.results;
    };

    it("leaves a log from which both APIs are read, with the reason why responses.stream() throws", async () => {
      for (const [api, client] of Object.entries(CLIENTS))
        for (const mode of ["whole", "streamed"])
          await client[mode](url, await cued(model, url, api, client.request, noteCall(`${api} ${mode}`)));
      const found = await fromLog(4);
      expect(found.map(({ raw, status }) => [raw, status])).toEqual(
        ["messages whole", "messages streamed", "responses whole", "responses streamed"].map((text) => [
          noteCall(text),
          "pass",
        ]),
      );
      expect(found.map(brief)).toEqual([[], [], [], ["endpoint-dialect:server?"]]);
      expect(found[3].findings[0].message).toBe(
        "responses.stream() of the openai SDK throws, since the stream lacks the output list in response.created, output_index.",
      );
    });

    it("calls a response completed that a limit cut short, for which the model is not blamed", async () => {
      const output = noteCall("a long note");
      const members = { max_output_tokens: model.tokensIn(output) - 30 };
      const { request, whole } = CLIENTS.responses;
      const response = await whole(
        url,
        await cued(model, url, "responses", (text) => request(text, [], members), output),
      );
      expect(response.status).toBe("completed");
      const cut = (await fromLog(5)).at(-1);
      expect(errors(cut)).toEqual(["finish-reason:server"]);
      expect(cut.findings.at(-1).message).toMatch(/used all \d+ tokens.*status is completed, not incomplete/);
    });

    it("does make responses.stream() throw", async () => {
      const request = await cued(model, url, "responses", CLIENTS.responses.request, "Hi.");
      await expect(openai(url).responses.stream(request).finalResponse()).rejects.toThrow(/output/);
    });

    const IMAGE = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
    const text = (words) => ({ type: "text", text: words });
    const use = (id) => ({ type: "tool_use", id, name: "post_note", input: { text: `é "${id}"` } });
    const call = (call_id) => ({
      type: "function_call",
      call_id,
      name: "post_note",
      arguments: '{"text": "a"}',
    });
    it.each([
      [
        "messages",
        [
          {
            role: "assistant",
            content: [{ type: "thinking", thinking: "Hm." }, text("So."), use("a"), use("b")],
          },
          {
            role: "user",
            content: [
              { type: "tool_result", tool_use_id: "a", content: [text("one"), IMAGE, text("two")] },
              { type: "tool_result", tool_use_id: "b" },
              { type: "document", source: { type: "text", data: "A document." } },
              text("A reminder."),
              text("Another."),
            ],
          },
          { role: "assistant", content: [{ type: "redacted_thinking", data: "x" }] },
          { role: "user", content: "Go on." },
        ],
        { tools: [{ type: "web_search_20250305", name: "web_search" }], tool_choice: { type: "none" } },
      ],
      [
        "responses",
        [
          { role: "developer", content: "Mind the sandbox." },
          { type: "reasoning", summary: [], content: [{ type: "reasoning_text", text: "Hm." }] },
          { type: "message", role: "assistant", content: [{ type: "output_text", text: "So." }] },
          call("a"),
          call("b"),
          { type: "function_call_output", call_id: "a", output: "one" },
          { type: "function_call_output", call_id: "b", output: [{ type: "input_text", text: "two" }] },
          call("c"),
          { type: "function_call_output", call_id: "c", output: "" },
        ],
        {
          tools: [
            { type: "custom", name: "apply_patch" },
            { type: "function", name: "post_note", parameters: {} },
          ],
        },
      ],
    ])(
      "renders the same prompt for a %s request as for our conversion of it",
      async (api, turns, members) => {
        const request = CLIENTS[api].request("Begin.", turns, { ...members, max_tokens: 1 });
        const conversions = () =>
          readFileSync(log, "utf8").match(/(?<=converted request: ).*Begin\..*(?=\n)/g) ?? [];
        const before = conversions().length;
        await CLIENTS[api].whole(url, request);
        await expect.poll(() => conversions().length).toBe(before + 1);
        const server = new LlamaClient(new URL(url));
        const prompt = await server.prompt(JSON.parse(conversions().at(-1)));
        expect(prompt).toContain("So.");
        expect(await server.prompt(toChat(api, request))).toBe(prompt);
      },
    );
  });
});
