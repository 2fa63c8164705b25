// Each kind of repair on all three APIs, whole and streamed, through the official SDKs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { replyRows } from "../../src/report/viewer/analysis/changed-rows.ts";
import { TRAIN, toolsNamed } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { brief, cleanUp } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { noteCall } from "../support/traffic.js";
import { proxiedServer, THOUGHT, thinking } from "./proxied-server.js";
import { APIS, askBothWays, SDKS, user } from "./sdks.js";

afterAll(cleanUp);

const twice = (value) => [value, value];
const posting = (...texts) => ({
  calls: texts.map((text) => ({ id: expect.any(String), name: "post_note", input: { text } })),
  ended: true,
});
const faultsOf = (exchanges) => exchanges.map(({ repair }) => repair?.fault);

/** What the report's "Before and after" marks in the last two exchanges: both sides, by field. */
async function shownChanges({ out }) {
  const { results } = await libraryResults([out]);
  return results.slice(-2).map(({ attempts, detail }) => {
    const rows = replyRows(attempts[0], detail.client.reply).filter(({ differs }) => differs);
    return Object.fromEntries(rows.map(({ path, left, right }) => [path, [left, right]]));
  });
}

/** 8224 loses the line break at the end of a value, and the later builds the space at its start. */
const ALTERED = { 8224: "row\n", 8606: " row", 9222: " row" };

for (const [number, text] of Object.entries(ALTERED))
  describeWith([build(number)], `--repair on build ${number}`, () => {
    let server;
    beforeAll(async () => {
      server = await proxiedServer(number, { repair: true });
    });

    describe.each(APIS)("on the %s API", (api) => {
      const saying = async (output) => SDKS[api].request([user(await server.cue(thinking(output)))]);

      it("gives the client an argument as the model wrote it, and keeps the server's reply", async () => {
        const request = await saying(`Here.\n\n${noteCall(text)}`);
        const direct = SDKS[api].read(await SDKS[api].whole(server.direct, request));
        expect(direct).toMatchObject(posting("row"));
        const repaired = { ...posting(text), content: expect.stringMatching(/^Here\.\s*$/) };
        expect(await askBothWays(api, server.url, request)).toEqual(twice(repaired));
        expect(faultsOf(await server.latest(2))).toEqual(twice("arguments-altered"));
        expect(await shownChanges(server)).toEqual(twice({ "tool_calls[0].arguments.text": ["row", text] }));
      });

      if (number === "9222")
        it("repairs one of two calls, and keeps both", async () => {
          const request = {
            ...(await saying(`${noteCall("a")}\n${noteCall(text)}`)),
            parallel_tool_calls: true,
          };
          expect(await askBothWays(api, server.url, request)).toMatchObject(twice(posting("a", text)));
        });

      it("does not blame the client for sending a repaired call back", async () => {
        const sdk = SDKS[api];
        const request = await saying(noteCall(text));
        // Of a chat stream's reasoning, the SDK keeps only the last piece.
        const reply = await sdk[api === "chat" ? "whole" : "streamed"](server.url, request);
        await sdk.whole(
          server.url,
          sdk.request([
            ...(request.messages ?? request.input),
            ...sdk.sendWhole(reply, await server.cue(thinking("Done."))),
          ]),
        );
        expect((await server.latest())[0].prompt).toContain(noteCall(text));
        expect(JSON.stringify(reply)).toContain(THOUGHT);
        const last = (await libraryResults([server.out])).results.at(-1);
        expect([last.turn, brief(last).filter((finding) => finding.includes(":client"))]).toEqual([2, []]);
      });

      it("changes nothing in a healthy call or answer", async () => {
        expect(await askBothWays(api, server.url, await saying(noteCall("row")))).toMatchObject(
          twice(posting("row")),
        );
        const answer = { content: "Use a < b.", calls: [], ended: true };
        expect(await askBothWays(api, server.url, await saying(answer.content))).toEqual(twice(answer));
        const exchanges = await server.latest(4);
        expect(faultsOf(exchanges)).toEqual(Array(4).fill(undefined));
        // The SDK's stream helper cannot read this server's Responses events without their indexes.
        const changed = exchanges.map(({ clientResponse }) => clientResponse !== undefined);
        expect(changed).toEqual([false, api === "responses", false, api === "responses"]);
      });

      it("makes no call of one that the token limit cut off", async () => {
        const output = noteCall(text);
        const limit = api === "responses" ? "max_output_tokens" : "max_tokens";
        const request = { ...(await saying(output)), [limit]: server.tokensIn(thinking(output)) - 4 };
        // The server's own reply may be an error, or more than the SDK can read.
        for (const mode of ["whole", "streamed"]) await SDKS[api][mode](server.url, request).catch(() => {});
        expect(faultsOf(await server.latest(2))).toEqual(twice(undefined));
      });
    });

    it("still reports the fault", async () => {
      const { results } = await libraryResults([server.out]);
      const repaired = results.filter(({ changes = [] }) =>
        changes.some(({ code }) => code === "arguments-altered"),
      );
      expect(repaired.length).toBeGreaterThan(0);
      for (const result of repaired) expect(brief(result)).toContain("arguments-altered:server");
    });
  });

describeWith([build(9222), templates], "--repair with the publishers' templates", () => {
  const TOOLS = toolsNamed([TRAIN.name]);
  const CALLED = { calls: [{ name: TRAIN.name, input: TRAIN.arguments }], ended: true };
  const callIn = (format) => write(WRITERS[format], { calls: [TRAIN] }).output;
  const R1 = ["deepseek-ai-DeepSeek-R1-Distill-Qwen-32B.jinja", "deepseek-r1"];
  const V3_1 = ["deepseek-ai-DeepSeek-V3.1.jinja", "deepseek-v3.1"];
  const servers = {};
  const GIVEN_CALL = { "tool_calls[0].name": [undefined, TRAIN.name] };
  const failed = (how) => ({ error: [expect.stringContaining(`${how}: Failed to parse`), undefined] });
  const SHOWN = {
    "call-left": twice({
      ...GIVEN_CALL,
      reasoning_content: [expect.stringContaining(TRAIN.name), "Look it up."],
    }),
    // A stream has given its call before the error comes.
    "parse-error": [{ ...GIVEN_CALL, ...failed("HTTP 500") }, failed("stream")],
    "marker-leak": twice({ content: ["At noon.<｜end▁of▁sentence｜>", "At noon."] }),
  };

  describe.each([
    ["call-left", V3_1, `Look it up.${callIn("deepseek-v3.1")}`, CALLED],
    [undefined, V3_1, `Look it up.${callIn("deepseek-v3.1")}</think>No.`, { content: "No.", calls: [] }],
    ["parse-error", R1, `Look it up.\n</think>\n\n${callIn("deepseek-r1")}`, CALLED],
    ["marker-leak", R1, "Hm.</think>At noon.", { content: "At noon.", calls: [], ended: true }],
  ])("%s", (fault, [file, format], output, reply) => {
    it.each(APIS)("on the %s API", async (api) => {
      const template = readFileSync(join(templates.path, file), "utf8");
      servers[file] ??= await proxiedServer(9222, { repair: true }, { template, format });
      const { url, cue, latest } = servers[file];
      const members = { chat_template_kwargs: { thinking: true } };
      const turn = user(await cue(output, { ...members, tools: TOOLS }));
      const request = { ...SDKS[api].request([turn], [TOOLS[0].function]), ...members };
      expect(await askBothWays(api, url, request)).toMatchObject(twice(reply));
      expect(faultsOf(await latest(2))).toEqual(twice(fault));
      if (fault) expect(await shownChanges(servers[file])).toMatchObject(SHOWN[fault]);
    });
  });
});
