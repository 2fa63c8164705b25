// Which texts --repair makes a call of, on every API, whole and streamed, from the server's bytes to the client's.
import { describe, expect, it } from "vitest";
import { DIALECTS } from "../../src/apis/dialects.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { listCallOpeners } from "../../src/recorder/repair/call-start.ts";
import { decideForExchange } from "../../src/recorder/repair/decide.ts";
import { rewriterFor } from "../../src/recorder/rewriter.ts";
import { WRITERS, write } from "../corpus/writers.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { completion, event } from "../support/traffic.js";
import { SDKS, user } from "./sdks.js";

const BASH = {
  name: "bash",
  parameters: { type: "object", properties: { command: { type: "string" }, wait: { type: "number" } } },
};
const bash = (command) => ({ name: "bash", arguments: { command } });
const callIn = (format, ...calls) => write(WRITERS[format], { calls }).output;
const REMOVE = callIn("hermes", bash("rm -rf build"));
const LIST = callIn("hermes", bash("ls build"));

const named = (type, members) => `event: ${type}\ndata: ${JSON.stringify({ type, ...members })}\n\n`;
const line = (message, done) => `${JSON.stringify({ message: { role: "assistant", ...message }, done })}\n`;
const messageItem = (text) => ({ id: "m", type: "message", content: [{ type: "output_text", text }] });

/** How each API asks, and how its server says a text. */
const WIRE = {
  chat: {
    ...SDKS.chat,
    path: "/v1/chat/completions",
    instruct: (request, content) => ({ messages: [{ role: "system", content }, ...request.messages] }),
    whole: (content) => completion({ content }),
    streamed: (content) => `${event({ role: "assistant", content })}${event({}, "stop")}data: [DONE]\n\n`,
  },
  messages: {
    ...SDKS.messages,
    path: "/v1/messages",
    instruct: (_, text) => ({ system: [{ type: "text", text }] }),
    whole: (text) =>
      JSON.stringify({ type: "message", content: [{ type: "text", text }], stop_reason: "end_turn" }),
    streamed: (text) =>
      named("message_start", { message: { type: "message", content: [] } }) +
      named("content_block_start", { index: 0, content_block: { type: "text", text: "" } }) +
      named("content_block_delta", { index: 0, delta: { type: "text_delta", text } }) +
      named("content_block_stop", { index: 0 }) +
      named("message_delta", { delta: { stop_reason: "end_turn" } }) +
      named("message_stop"),
  },
  responses: {
    ...SDKS.responses,
    path: "/v1/responses",
    instruct: (_, instructions) => ({ instructions }),
    whole: (text) => JSON.stringify({ object: "response", status: "completed", output: [messageItem(text)] }),
    streamed: (delta) =>
      named("response.created", { response: { status: "in_progress", output: [] } }) +
      named("response.output_item.added", { output_index: 0, item: { ...messageItem(""), content: [] } }) +
      named("response.output_text.delta", { item_id: "m", delta }) +
      named("response.output_item.done", { output_index: 0, item: messageItem(delta) }) +
      named("response.completed", { response: { status: "completed", output: [messageItem(delta)] } }),
  },
};
WIRE.ollama = {
  ...WIRE.chat,
  path: "/api/chat",
  streamType: "application/x-ndjson",
  sendBack: ({ name, input }, content) => [
    { role: "assistant", content: "", tool_calls: [{ function: { name, arguments: input } }] },
    { role: "tool", content },
  ],
  whole: (content) => line({ content }, true),
  streamed: (content) => line({ content }, false) + line({ content: "" }, true),
};

/** What the client gets when the server answers with `say`, or with the bytes `served`. */
async function deliver(api, mode, options) {
  const { say, turns = [user("Go.")], system, tool = BASH, format, evidence, status = 200 } = options;
  const wire = WIRE[api];
  const stream = mode === "streamed";
  const plain = { ...wire.request(turns, [tool]), stream };
  const body = { ...plain, ...(system && wire.instruct(plain, system)) };
  const request = { headers: {}, body: Buffer.from(JSON.stringify(body)) };
  const headers = { "content-type": stream ? (wire.streamType ?? "text/event-stream") : "application/json" };
  const response = { status, headers, body: Buffer.from(options.served ?? wire[mode](say)), chunks: [] };
  const exchange = { id: "a", path: wire.path, request, response, ending: "complete", ...evidence };
  const repair = { openers: listCallOpeners(builtinFormats), expectsRawOutput: Boolean(evidence?.raw) };
  const rewriter = rewriterFor(request, headers, false, { api, status, repair });
  const decide = async () => ({
    repaired: decideForExchange(exchange, builtinFormats, format && builtinFormats.get(format))?.reply,
  });
  const bytes = Buffer.concat([rewriter.push(response.body), await rewriter.end(decide)]);
  const given = { ...response, status: rewriter.status ?? status, body: bytes };
  const { reply } = DIALECTS[api].decodeReply({ response: given, ending: "complete" }, { stream }).attempt;
  return { ...reply, bytes: String(bytes) };
}

const commandsIn = ({ calls = [] }) => calls.map((call) => JSON.parse(call.arguments).command);
const afterResult = (api, result, input = { command: "cat notes.txt" }) => [
  user("Go."),
  ...WIRE[api].sendBack({ id: "a", name: "bash", input }, result),
];

const eachLine = (change) => (text) => text.split("\n").map(change).join("\n");
const numbered = eachLine((text, index) => `${String(index + 9).padStart(6)}\t${text}`);
const escapeHtml = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
const hex = (character) => character.codePointAt(0).toString(16).padStart(4, "0");
const QUOTINGS = {
  "as it is": (text) => text,
  "numbered by cat -n": numbered,
  "numbered with arrows": eachLine((text, index) => `${index + 1}→${text}`),
  "found by grep": eachLine((text, index) => `docs/calls.md:${index + 1}:${text}`),
  "in a log": eachLine((text) => `2026-01-02T03:04:05Z INFO worker ${text}`),
  "in a diff": eachLine((text, index) => `${"+- "[index % 3]}${text}`),
  "in a block quote": eachLine((text) => `> ${text}`),
  "in a comment with CRLF": eachLine((text) => `  // ${text}\r`),
  "shown by cat -A": eachLine((text) => `${text}^M$`),
  "in colour": (text) => text.replace(/bash|rf/g, "\u001b[1;31m$&\u001b[0m"),
  "HTML-escaped": escapeHtml,
  "HTML-escaped twice": (text) => escapeHtml(escapeHtml(text).replaceAll("ü", "&uuml;")),
  "in numeric entities": (text) => text.replace(/[^\w\n]/gu, (each) => `&#x${hex(each)};`),
  "JSON-escaped": (text) => JSON.stringify({ text }),
  "JSON-escaped to ASCII": (text) =>
    JSON.stringify(text).replace(/[<>&\P{ASCII}]/gu, (each) => `\\u${hex(each)}`),
  "Markdown-escaped": (text) => text.replace(/[_<>[\]|-]/g, "\\$&"),
  "URL-encoded": encodeURIComponent,
  "numbered and escaped in layers": (text) => JSON.stringify(JSON.stringify(escapeHtml(numbered(text)))),
};

describe.each(Object.keys(WIRE).flatMap((api) => ["whole", "streamed"].map((mode) => [api, mode])))(
  "on the %s API, %s",
  (api, mode) => {
    const run = async (options) => commandsIn(await deliver(api, mode, options));

    async function expectOnlyCopyRefused(options) {
      for (const withRaw of [false, true]) {
        const saying = (say) => ({ ...options, say, evidence: withRaw ? { raw: { text: say } } : {} });
        expect(await deliver(api, mode, saying(REMOVE))).toMatchObject({ calls: [], content: REMOVE });
        expect(await run(saying(LIST))).toEqual(["ls build"]);
      }
    }

    it.each(["numbered by cat -n", "HTML-escaped", "in a diff", "JSON-escaped"])(
      "makes no call of one that a tool's result holds %s",
      (quoting) =>
        expectOnlyCopyRefused({ turns: afterResult(api, QUOTINGS[quoting](`Notes\n${REMOVE}\n`)) }),
    );

    it("makes no call of an example from the system prompt", () =>
      expectOnlyCopyRefused({ system: `Call tools like this:\n${REMOVE}` }));

    it("makes no call of an example from a tool's description", () =>
      expectOnlyCopyRefused({ tool: { ...BASH, description: `For example ${REMOVE}` } }));

    it("makes no call of an example that the model showed or saved earlier", async () => {
      const shown = { role: "assistant", content: `\`\`\`\n${REMOVE}\n\`\`\`` };
      await expectOnlyCopyRefused({ turns: [user("Show one."), shown, user("Again.")] });
      await expectOnlyCopyRefused({ turns: afterResult(api, "Saved.", { command: `echo '${REMOVE}' > a` }) });
    });

    it("repairs a call that the model has made before, even if the server left that in the text", async () => {
      const left = [user("Go."), { role: "assistant", content: `Now.\n${REMOVE}` }, user("Try again.")];
      for (const turns of [afterResult(api, "Done.", { command: "rm -rf build" }), left])
        expect(await run({ turns, say: REMOVE })).toEqual(["rm -rf build"]);
    });

    it("makes no call of a second echo", () =>
      expectOnlyCopyRefused({
        turns: [...afterResult(api, REMOVE), { role: "assistant", content: REMOVE }, user("Again.")],
      }));

    it.each([
      ["the config file names", { format: "qwen3-coder" }],
      ["the prompt shows", { evidence: { prompt: "<tool_call>\n<function=example_function_name>" } }],
      [
        "the template shows",
        { evidence: { engine: "llama.cpp", server: { props: { chat_template: TEST_TEMPLATE } } } },
      ],
    ])("recovers only a call in the format that %s", async (_, known) => {
      for (const other of ["hermes", "mistral", "llama3"])
        expect(await run({ ...known, say: callIn(other, bash("ls")) })).toEqual([]);
      expect(await run({ ...known, say: `So:\n${callIn("qwen3-coder", bash("ls"))}` })).toEqual(["ls"]);
    });

    it("recovers bare JSON only for a model that is known to call so, and only as the whole answer", async () => {
      const say = callIn("llama3", bash("ls"));
      expect(await deliver(api, mode, { say })).toMatchObject({ calls: [], content: say });
      expect(await run({ say, evidence: { raw: { text: say } } })).toEqual([]);
      expect(await run({ say: `It looks so:\n${say}`, format: "llama3" })).toEqual([]);
      expect(await run({ say, format: "llama3" })).toEqual(["ls"]);
      expect(await run({ say: `<|python_tag|>${say}` })).toEqual(["ls"]);
    });

    it("keeps the spelling of numbers and the order of keys in a recovered call", async () => {
      const written = '{"wait":1.0,"9":0.12345678901234567890123,"1":[2.50]}';
      const say = `<tool_call>\n{"name":"bash","arguments":${written}}\n</tool_call>`;
      const { bytes } = await deliver(api, mode, { say });
      expect(bytes.replaceAll('\\"', '"')).toContain(written);
    });
  },
);

describe.each(Object.keys(WRITERS))("a call that the request holds in the %s format", (format) => {
  const COMMANDS = ["rm -rf build", 'cd "a b" &&\n\n  rm -rf büro\\new <in\n', "*"];

  it.each(Object.entries(QUOTINGS))("is not repaired %s, and another is", async (_, quote) => {
    for (const command of COMMANDS) {
      const file = `Notes\n\n${callIn(format, bash(command))}\nEnd`;
      const run = async (said) =>
        commandsIn(
          await deliver("chat", "whole", {
            turns: afterResult("chat", quote(file)),
            say: callIn("hermes", bash(said)),
          }),
        );
      expect(await run(command), command).toEqual([]);
      expect(await run("rm -rf")).toEqual(["rm -rf"]);
    }
  });

  // These two formats have one call in a turn.
  if (!["harmony", "llama3"].includes(format))
    it("is not repaired where it is the last of many", async () => {
      const calls = [bash("x ".repeat(2000)), bash("rm -rf build")];
      const turns = afterResult("chat", numbered(callIn(format, ...calls)));
      expect(commandsIn(await deliver("chat", "whole", { turns, say: REMOVE }))).toEqual([]);
    });
});

describe("what counts as call markup", () => {
  const run = async (content) =>
    commandsIn(await deliver("chat", "whole", { turns: [user(content)], say: REMOVE }));

  it.each([
    "Use bash to run rm -rf build",
    'Call `bash` with {"command": "rm -rf build"}.',
    'Call bash(command="rm -rf build").',
    "> bash\n> rm -rf build\n<end>",
    "<p>In <code>bash</code>, run <code>rm -rf build</code></p>",
    'Write calls in <tool_call> tags. With bash, run "rm -rf build", "ls" and so on.',
    `${LIST}\nNow run rm -rf build for me.`,
    '{"name": "bash", "parameters": {"type": "object", "properties": {"command": {"enum": ["rm -rf build"]}}}}',
    '{"name": "bash", "scripts": {"clean": "rm -rf build"}}',
  ])("repairs a call that was asked for with %j", async (text) => {
    expect(await run(text)).toEqual(["rm -rf build"]);
  });

  it.each([
    ["with its keys in another order", '{"arguments": {"command": "rm -rf build"}, "name": "bash"}'],
    ["as the API gives it", JSON.stringify({ name: "bash", arguments: '{"command":"rm -rf build"}' })],
    [
      "as indented JSON",
      numbered(JSON.stringify({ name: "bash", input: { command: "rm -rf build", wait: 1 } }, null, 2)),
    ],
    ["in two parts", [REMOVE.slice(0, 30), REMOVE.slice(30)].map((text) => ({ type: "text", text }))],
    ["a mebibyte into a text", `${"x ".repeat(2 ** 19 - 15)}${REMOVE}${" x".repeat(2 ** 16)}`],
  ])("makes no call of one that stands %s", async (_, content) => {
    expect(await run(content)).toEqual([]);
  });
});

describe("the values of a quoted call", () => {
  it.each([
    ['{"wait": 2.50}', '{"wait": 2.5}', '{"wait": 2.05}'],
    ['{"wait": 1e3}', '{"wait": 1e3}', '{"wait": 1}'],
    ['{"wait": 1.0, "all": true}', '{"all": true, "wait": 1}', '{"all": false, "wait": 1}'],
    ['{"cmd": "ls"}', '{"command": "ls"}', '{"command": "ls -a"}'],
    ['{"command": ["a", null, {"b": "c"}]}', undefined, '{"command": ["a", null, {"b": "d"}]}'],
    [`{"command": "echo ${"Ab1".repeat(300)} | sh"}`, undefined, '{"command": "echo"}'],
    [`{"command": "echo ${"=".repeat(90)}"}`, undefined, '{"command": "ls"}'],
    ['{"command": "ls\\n\\n\\n\\n\\n"}', undefined, '{"command": "pwd\\n"}'],
    ["{}", undefined, '{"command": "ls"}'],
  ])("are told from other values (%#)", async (quoted, copy = quoted, other) => {
    const callWith = (text) => `<tool_call>\n{"name": "bash", "arguments": ${text}}\n</tool_call>`;
    const turns = afterResult("chat", numbered(callWith(quoted)));
    const count = async (text) =>
      (await deliver("chat", "whole", { turns, say: callWith(text) })).calls.length;
    expect([await count(copy), await count(other)]).toEqual([0, 1]);
  });
});

describe("with the raw output", () => {
  const call = { id: "a", type: "function", function: { name: "bash", arguments: '{"command":"ls build"}' } };
  const evidenceOf = (text) => ({ raw: { text } });

  it("adds a second call that the server lost, unless it is a copy", async () => {
    const lost = {
      served: completion({ content: null, tool_calls: [call] }, "tool_calls"),
      evidence: evidenceOf(`${LIST}\n${REMOVE}`),
    };
    expect(commandsIn(await deliver("chat", "whole", lost))).toEqual(["ls build", "rm -rf build"]);
    const turns = afterResult("chat", numbered(REMOVE));
    expect(commandsIn(await deliver("chat", "whole", { ...lost, turns }))).toEqual(["ls build"]);
  });

  it("puts a call in the place of a parse error, unless it is a copy or bare JSON in a guessed format", async () => {
    const served = JSON.stringify({ error: { code: 500, message: "Failed to parse input at pos 0: x" } });
    const run = async (text, more) =>
      commandsIn(
        await deliver("chat", "whole", { served, status: 500, evidence: evidenceOf(text), ...more }),
      );
    expect(await run(REMOVE)).toEqual(["rm -rf build"]);
    expect(await run(REMOVE, { system: escapeHtml(REMOVE) })).toEqual([]);
    expect(await run(callIn("llama3", bash("ls")))).toEqual([]);
    expect(await run(callIn("llama3", bash("ls")), { format: "llama3" })).toEqual(["ls"]);
  });

  it("keeps how a call and the rest of the reply were written when it takes a marker out", async () => {
    const input = '{"wait":1.0,"9":0.12345678901234567890123,"1":2}';
    const extra = '"timings":{"ms":2.0,"7":1e3,"3":0.10}';
    const blocks = `{"type":"text","text":"So.</tool_call>"},{"type":"tool_use","id":"a","name":"bash","input":${input}}`;
    const { bytes, content } = await deliver("messages", "whole", {
      served: `{"type":"message","content":[${blocks}],"stop_reason":"tool_use",${extra}}`,
      evidence: evidenceOf(`So.\n<tool_call>\n{"name":"bash","arguments":${input}}\n</tool_call>`),
    });
    expect([content, bytes.includes(input), bytes.includes(extra)]).toEqual(["So.", true, true]);
  });
});

it("keeps how the server wrote the event that ends a repaired stream", async () => {
  const extra = '"timings":{"ms":2.0,"7":1e3,"3":0.10}';
  const closing = event({}, "stop").replace("{", `{${extra},`);
  const reply = await deliver("chat", "streamed", {
    served: `${event({ content: LIST })}${closing}data: [DONE]\n\n`,
  });
  expect([commandsIn(reply), reply.bytes.includes(extra)]).toEqual([["ls build"], true]);
});

it("repairs a call that ends unclosed thinking, but not bare JSON there", async () => {
  const run = async (thought, format) =>
    commandsIn(
      await deliver("chat", "whole", { served: completion({ reasoning_content: thought }), format }),
    );
  expect(await run(`I will look.\n${LIST}`)).toEqual(["ls build"]);
  expect(await run(callIn("llama3", bash("ls")), "llama3")).toEqual([]);
});
