// What is written to be shared holds no secret. The secrets here are made up.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { maskFor } from "../../dist/cases/redaction/command-secrets.js";
import { ResultMasker } from "../../dist/cases/redaction/result-masker.js";
import { exportFailure, minimize, promote, run } from "../../dist/index.js";
import { Gate } from "../../dist/replay/gate.js";
import { TextPacker } from "../../dist/traffic/recording/text-store.js";
import { commandsFor } from "../../src/report/viewer/analysis/commands.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { event, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { needsUnix } from "../support/unix-only.js";
import { allIn, readCase, tool } from "../upstream/support.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const PASSWORD = "Zq8Lm2Xv7Rt4Yb9Kc3Wd";
/** The random name of a temporary folder may hold three such characters by chance. */
const LEAK = /(?<!conform-test-\w{0,3})(?:Zq8|Lm2|Xv7|Rt4|Yb9|Kc3)|maren|odile/;
const NOTE = ` Log in with ${PASSWORD} from /home/maren/app`;

/** A tool's result names the password, and the model repeats it bare. The server streams `sent` in its place. */
function recording({
  written = NOTE,
  sent = written.trim(),
  read = `DB_PASSWORD=${PASSWORD}`,
  tools,
  model = "/Users/odile/a.gguf",
} = {}) {
  const call = (id, text) => ({ id, type: "function", function: { name: "post_note", arguments: text } });
  const messages = [
    ...NOTE_REQUEST.messages,
    { role: "assistant", tool_calls: [call("first", '{"text":"env"}')] },
    { role: "tool", tool_call_id: "first", content: read },
  ];
  const pieces = JSON.stringify({ text: sent }).match(/.{1,4}/g);
  const events = [
    event({ tool_calls: [{ index: 0, ...call("second", "") }] }).replace("{", `{"model":"${model}",`),
    ...pieces.map((text) => event({ tool_calls: [{ index: 0, function: { arguments: text } }] })),
    `${event({}, "tool_calls")}data: [DONE]\n\n`,
  ];
  const request = { messages, tools: tools ?? NOTE_REQUEST.tools, stream: true };
  const prompt = [JSON.stringify(request.tools), "Post it.", noteCall("env"), read].join("\n");
  const texts = new TextPacker();
  const records = [
    { type: "recording", version: 1 },
    {
      ...{ type: "exchange", number: 1, started_at: "", method: "POST", path: "/v1/chat/completions" },
      ending: "complete",
      request: { headers: {}, body: texts.pack(JSON.stringify(request)) },
      response: {
        status: 200,
        headers: { "content-type": "text/event-stream" },
        body: events.join(""),
        chunks: events.map(({ length }, at) => [at, length]),
      },
    },
    {
      type: "evidence",
      exchange: 1,
      prompt: texts.pack(prompt),
      raw: { text: noteCall(written), source: "log" },
    },
  ];
  const cwd = scratch({ "traffic.jsonl": records.map((record) => `${JSON.stringify(record)}\n`).join("") });
  return join(cwd, "traffic.jsonl");
}

const unpacked = (page) =>
  [...page.matchAll(/H4sI[\w+/=]+/g)].map(([block]) => gunzipSync(Buffer.from(block, "base64"))).join();

async function outputsOf(file, options) {
  const cwd = scratch();
  const paths = Object.fromEntries(
    ["html", "json", "junit", "markdown"].map((name) => [name, join(cwd, name)]),
  );
  const lines = [];
  const { results } = await run({ paths: [file], ...paths, print: (line) => lines.push(line), ...options });
  const texts = Object.fromEntries(
    Object.entries(paths).map(([name, path]) => [name, readFileSync(path, "utf8")]),
  );
  const terminal = lines.filter((line) => !line.includes(cwd)).join("\n");
  const [written] = JSON.parse(texts.json).results;
  return {
    texts: { ...texts, html: unpacked(texts.html), junit: texts.junit.replace(/ time=".*?"/g, ""), terminal },
    written,
    returned: results[0],
  };
}

it("no output of a run holds a secret, unless it is asked to", async () => {
  const file = recording();
  const [masked, plain] = [await outputsOf(file), await outputsOf(file, { redact: false })];
  for (const [name, text] of Object.entries(masked.texts)) {
    expect(plain.texts[name], name).toMatch(LEAK);
    expect(text, name).not.toMatch(LEAK);
  }
  expect(masked.returned.raw).toContain(PASSWORD);
  expect(readFileSync(file, "utf8")).toContain(PASSWORD);
});

it("masking moves nothing, and the stream still adds up to the reply", async () => {
  const { written, returned } = await outputsOf(recording());
  const note = " Log in with xxxxxxxxxxxxxxxxxxx1 from /home/user1/app";
  expect([written.raw, written.spans]).toEqual([noteCall(note), returned.spans]);
  expect(written.findings.map(({ fingerprint, message }) => [fingerprint, message])).toEqual(
    returned.findings.map(({ fingerprint, message }) => [fingerprint, message]),
  );
  const streamed = written.detail.streams[0].map(({ data }) => /"arguments":(".*")}/.exec(data)?.[1] ?? '""');
  const whole = JSON.stringify({ text: note.trim() });
  expect(streamed.map((literal) => JSON.parse(literal)).join("")).toBe(whole);
  expect(written.reply.tool_calls[0].function.arguments).toBe(whole);
});

it("a secret that the server altered is masked too, and still differs where the finding says", async () => {
  const { texts, written } = await outputsOf(
    recording({ written: PASSWORD, sent: PASSWORD.replace("t", "") }),
  );
  expect(Object.values(texts).join()).not.toMatch(LEAK);
  const { message, evidence } = written.findings.find(({ rule }) => rule === "arguments-altered");
  const [{ expected, actual, offset }] = evidence.differences;
  expect(actual.slice(0, offset)).toBe(expected.slice(0, offset));
  expect(actual[offset]).not.toBe(expected[offset]);
  expect(message).toContain(`character ${offset}`);
});

it("traffic with no secret gives the same outputs either way", async () => {
  needsUnix("a temporary folder outside the home folder");
  const file = recording({
    written: " Keep the token count low",
    read: "The key is under the mat.",
    model: "a",
  });
  expect((await outputsOf(file)).texts).toEqual((await outputsOf(file, { redact: false })).texts);
});

it.each([true, false])("a baseline that was written with redact: %s serves the other", async (redact) => {
  const [file, baseline] = [recording(), join(scratch(), "known.json")];
  await outputsOf(file, { baseline, updateBaseline: true, redact });
  expect(readFileSync(baseline, "utf8")).not.toMatch(LEAK);
  expect((await outputsOf(file, { baseline, redact: !redact })).written.baseline).toBe("known");
});

it("a report's command names nobody, and still leads to the user's files", async () => {
  needsUnix("/bin/sh");
  vi.stubEnv("HOME", "/home/maren");
  const [file, binary] = ["/home/maren/my runs/a.jsonl", "/home/maren/bin/llama-server"];
  const masker = new ResultMasker();
  const [column] = await masker.maskColumns([{ label: binary, args: ["--llama-server", `new=${binary}`] }]);
  const result = await masker.mask({ case: "a#1", target: binary, file, findings: [], attempts: [] });
  const [{ line }] = commandsFor(result, column);
  expect(JSON.stringify([column, result, line])).not.toContain("maren");
  expect(result.target).toBe(column.label);
  const words = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" }).split("\n");
  expect(words).toEqual(expect.arrayContaining([file, `new=${binary}`]));
});

it.each([
  ["env HF_TOKEN=tulip server --api-key rose", { HF_TOKEN: "tulip", API_KEY: "rose" }],
  ["a --api-key tulip b --api-key rose", { API_KEY: "tulip", API_KEY_2: "rose" }],
  ["run https://me:tulip@host", { SECRET: "tulip" }],
  ["server --port 80", {}],
])("a report's command for %j runs only with its secrets, and then as it was", async (wrapper, secrets) => {
  needsUnix("/bin/sh");
  const args = ["--llama-server", (await maskFor(wrapper))?.(wrapper) ?? wrapper];
  const [command] = commandsFor({ case: "a", file: "a.json" }, { args });
  const wordsWith = (env) =>
    execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${command.line}`], {
      encoding: "utf8",
      env,
      stdio: "pipe",
    }).split("\n");
  expect(command.secrets).toEqual(Object.keys(secrets));
  expect(command.line).not.toMatch(/tulip|rose/);
  expect(wordsWith(secrets)).toContain(wrapper);
  for (const name of command.secrets) expect(() => wordsWith({ ...secrets, [name]: "" })).toThrow(name);
});

it.each(["tulip", PASSWORD])("the key %s, which a server repeats in a 401, is in no output", async (key) => {
  vi.stubEnv("CONFORM_API_KEY", key);
  const { url } = await mockServer((_, response) =>
    response.writeHead(401).end(JSON.stringify({ error: { message: `${key} is not a known key` } })),
  );
  const cwd = scratch({ "case.json": { version: 1, live: true, request: NOTE_REQUEST } });
  const said = await outputsOf(join(cwd, "case.json"), { server: [url] }).then(
    ({ texts }) => Object.values(texts).join(),
    ({ message }) => message,
  );
  expect(said).toContain("is not a known key");
  expect(said).not.toContain(key);
});

async function promoted(file, options) {
  const [out, warnings] = [scratch(), []];
  const { cases } = await promote({
    recordings: [file],
    out,
    warn: (text) => warnings.push(text),
    ...options,
  });
  return { ...cases[0], all: allIn(out), said: warnings.join("\n") };
}

it("a promoted case is masked, and says where", async () => {
  const file = recording();
  const { all, said, review } = await promoted(file);
  expect(all + said).not.toMatch(LEAK);
  expect(said).toContain("a password or key in request.messages[2].content");
  expect(review).toBeUndefined();
  expect((await promoted(file, { redact: false })).all).toContain(PASSWORD);
});

const withPattern = (pattern) => [tool("post_note", { text: { type: "string", pattern } })];

it.each([
  ["the model's", { written: PASSWORD, tools: withPattern("^[a-z0-9]+$") }, "lost this fault"],
  ["the server's", { written: PASSWORD, sent: PASSWORD.replace("t", "") }, "lies inside a secret"],
])("promote says so where masking takes %s fault away", async (_, traffic, words) => {
  const { path, all, said } = await promoted(recording(traffic));
  expect(said).toContain(words);
  expect(readCase(path).tags).toEqual(["needs-review"]);
  expect(all + said).not.toMatch(LEAK);
});

it("an export is masked, and is refused where that would change its verdict", async () => {
  const out = join(scratch(), "bundle");
  await exportFailure({ file: recording(), out });
  expect(allIn(out)).not.toMatch(LEAK);
  await exportFailure({ file: recording(), out, redact: false });
  expect(allIn(out)).toContain(PASSWORD);
  const file = recording({ written: PASSWORD, tools: withPattern("^Z") });
  await expect(exportFailure({ file, out })).rejects.toThrow(/would change the verdict.*must match pattern/);
});

/** Minimizes on a parser that loses the call if the output matches, and skips any other. */
async function minimized(pattern, options) {
  const source = `export const parse = ({ chunks }) => ${pattern}.test(chunks.join("")) ? { content: "" } : undefined;`;
  const [parser, out] = [[join(scratch({ "parser.mjs": source }), "parser.mjs")], scratch()];
  await minimize({ file: recording(), parser, cuts: 0, out: join(out, "small.yaml"), ...options });
  return allIn(out);
}

it("a minimized case is masked, though the words that named its secret are gone", async () => {
  const small = await minimized(/with \w{20}/);
  expect(small).toContain("with xxxxxxxxxxxxxxxxxxx1");
  expect(small).not.toContain("DB_PASSWORD");
  expect(await minimized(/with \w{20}/, { redact: false })).toContain(PASSWORD);
});

it("minimize refuses a fault that needs the secret", async () => {
  await expect(minimized(/Zq8/)).rejects.toThrow(/did not show its fault.*--no-redact/);
});

it.each([
  ["/home/maren/bin/server", "~/bin/server", "known"],
  ["~/bin/server", "/Users/odile/bin/server", "known"],
  ["/usr/***/bin/server --api-key ***", "/usr/local/bin/server --api-key ***", "known"],
  ["server -hft tulip", "server -hft ***", "known"],
  ["/home/maren/bin/server", "~/bin/other", "new"],
])("a failure that a baseline lists on %j is, on %j, %s", async (stored, label, state) => {
  const { returned } = await outputsOf(recording());
  const failures = [
    { case: returned.case, target: stored, rules: returned.findings.map(({ rule }) => rule) },
  ];
  const baseline = join(scratch({ "known.json": { version: 2, failures } }), "known.json");
  const setting = { inputs: [], columns: [{ label, args: [] }] };
  const marked = await Gate.use({ baseline }, setting, (gate) => gate.add({ ...returned, target: label }));
  expect(marked.baseline).toBe(state);
});
