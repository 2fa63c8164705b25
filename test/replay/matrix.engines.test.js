// The puppet with the user's own model file, flags and wrapper, and under other cuts.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { puppetModel } from "../../src/puppet/model.ts";
import { splitIntoPieces } from "../../src/puppet/script.ts";
import { buildTokenizations } from "../../src/puppet/tokenizations.ts";
import { Vocabulary } from "../../src/puppet/vocabulary.ts";
import { TokenType } from "../../src/templates/model-file.ts";
import { noteCase, onBuild } from "../support/cases.js";
import { brief, cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

it("cuts an output without losing a character, alike for one seed and otherwise for another", () => {
  const cut = (text, seed) =>
    buildTokenizations(
      splitIntoPieces(text, ["<a>"], [{ type: "content", start: 0, end: text.length }]),
      [],
      {
        cuts: 3,
        seed,
      },
    );
  const texts = fc.array(fc.constantFrom("<a>", "▁", "😀", " ", "\n", "word", "<", ">"), { maxLength: 60 });
  fc.assert(
    fc.property(texts, fc.nat(), (parts, seed) => {
      const text = parts.join("");
      for (const { pieces } of cut(text, seed)) {
        expect(
          pieces.map((piece) => text.slice(piece.offset, piece.offset + piece.text.length)).join(""),
        ).toBe(text);
        expect(pieces.map((piece) => piece.text).join("")).toBe(text);
      }
      expect(cut(text, seed)).toEqual(cut(text, seed));
    }),
    { seed: 5 },
  );
  expect(cut(noteCall("hello"), 1)[1]).not.toEqual(cut(noteCall("hello"), 2)[1]);
});

describeWith([build(8224), build(9222), templates], "another cut", () => {
  it("shows a stream that works only while a marker is one token", async () => {
    const on = [8224, 9222].flatMap((number) => ["--llama-server", build(number).path]);
    const run = await results([
      inRepo("cases/command-r7b/plain-answer.yaml"),
      ...on,
      "--templates",
      templates.path,
    ]);
    expect(run.results.map(({ status }) => status)).toEqual(["fail", "pass"]);
    expect(run.results[0].findings).toContainEqual(
      expect.objectContaining({ rule: "stream-differs", attempts: ["streamed, in characters"] }),
    );
    expect(run.results[1].attempts.map(({ mode }) => mode)).toEqual([
      "whole",
      "streamed",
      "streamed, in pieces",
      "streamed, in characters",
    ]);
  });
});

describeWith([build(9222)], "the user's own set-up", () => {
  const binary = build(9222).path;

  it("gives its token types, from the header of a model of any size", async () => {
    const statusWith = async (type) => {
      const cwd = scratch({
        "cases/a.json": noteCase("x", { output: "a<think>b", expect: {} }),
        "cases/other.json": noteCase("x", { format: "glm" }),
      });
      const vocabulary = new Vocabulary({ bos: "<s>", eos: "<|im_end|>", tokens: [["<think>", type]] });
      writeFileSync(join(cwd, "m.gguf"), puppetModel(vocabulary, 128, TEST_TEMPLATE));
      truncateSync(join(cwd, "m.gguf"), 5 * 2 ** 30);
      const run = await results(["--llama-server", binary, "--model-file", "m.gguf", "--no-stream"], { cwd });
      return run.results.map(({ status, reply }) => reply?.content ?? status);
    };
    expect([await statusWith(TokenType.UserDefined), await statusWith(TokenType.Control)]).toEqual([
      ["a<think>b", "skip"],
      ["ab", "skip"],
    ]);
  });

  it("is refused when its download broke off inside the header", async () => {
    const model = puppetModel(
      new Vocabulary({ bos: "<s>", eos: "<|im_end|>", tokens: [] }),
      128,
      TEST_TEMPLATE,
    );
    const inTemplate = Buffer.from(model).indexOf(TEST_TEMPLATE) + 40;
    for (const length of [30, 500, inTemplate]) {
      const cwd = scratch({ "cases/a.json": noteCase("x") });
      writeFileSync(join(cwd, "m.gguf"), model.subarray(0, length));
      expect(await conform(["--llama-server", binary, "--model-file", "m.gguf"], { cwd })).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("m.gguf is cut off inside its header"),
      });
    }
  });

  it("gives its flags, less those that a puppet cannot take", async () => {
    const cwd = scratch({ "cases/a.json": noteCase("x"), "t.jinja": TEST_TEMPLATE });
    const flags = [
      "-ngl",
      "99",
      "--api-key",
      "s3cret",
      "--chat-template-file",
      "t.jinja",
      "--port",
      "1",
      "--skip-chat-parsing",
    ];
    const run = await conform(["--json", "r.json", "--llama-server", binary, "--", ...flags], { cwd });
    const stored = readFileSync(join(cwd, "r.json"), "utf8");
    expect(JSON.parse(stored).results[0].reply.content).toBe(noteCall("x"));
    expect(run.stderr).toContain("do not apply to a puppet: -ngl --api-key --port\n");
    expect(stored).not.toContain("s3cret");
  });

  /** Like a container, it serves on a port of its own, and logs each start. */
  const WRAPPER = `import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
const [publish, mount, ...args] = process.argv.slice(2);
if (!args.includes("--help")) {
  if (args[args.indexOf("--port") + 1] !== publish || !args[args.indexOf("-m") + 1].startsWith(mount)) process.exit(9);
  appendFileSync("starts", "x");
}
const child = spawn(${JSON.stringify(binary)}, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code));
process.on("SIGTERM", () => child.kill("SIGKILL"));`;

  it("may be a wrapper command, which is started once for all cases of a template and leaves nothing", async () => {
    const TMPDIR = scratch();
    const cases = ["one", "two words", "three more words"].map((text, at) => [
      `cases/${at}.json`,
      noteCase(text),
    ]);
    const cwd = scratch({ "my wrapper.mjs": WRAPPER, ...Object.fromEntries(cases) });
    const command = `box="${process.execPath}" 'my wrapper.mjs' {PORT} {DIR}`;
    const run = await results(["--llama-server", command, ...onBuild(9222).slice(2)], {
      cwd,
      env: { TMPDIR },
    });
    expect(run.results.map(({ target, status }) => `${target} ${status}`)).toEqual(
      cases.map(() => "box pass"),
    );
    expect([readFileSync(join(cwd, "starts"), "utf8"), readdirSync(TMPDIR)]).toEqual(["x", []]);
    expect(spawnSync("pgrep", ["-f", TMPDIR]).status).toBe(1);
  });

  it("fails only the case on which the server hangs", async () => {
    // The first server is frozen before it gets its first case, by a relay that stands in front of it.
    const freezer = `import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
const args = process.argv.slice(2);
const socket = process.pid + ".sock";
const serves = args.includes("--port");
const stdio = ["ignore", "inherit", "pipe"];
const child = spawn(${JSON.stringify(binary)}, serves ? [...args, "--host", socket] : args, { stdio });
child.stderr.on("data", (text) => process.stderr.write(text));
child.on("exit", (code) => process.exit(code));
process.on("SIGTERM", () => child.kill("SIGKILL"));
function relay(client) {
  client.on("data", (bytes) => {
    if (!bytes.includes("/chat/completions") || existsSync("frozen")) return;
    writeFileSync("frozen", "");
    child.kill("SIGSTOP");
  });
  const server = connect(socket).on("error", () => client.destroy());
  client.on("error", () => server.destroy()).pipe(server).pipe(client);
}
if (serves) createServer(relay).listen(Number(args[args.indexOf("--port") + 1]), "127.0.0.1");`;
    const cwd = scratch({
      "freezer.mjs": freezer,
      "cases/a.json": noteCase("a"),
      "cases/b.json": noteCase("b"),
    });
    const run = await results(
      ["--llama-server", `"${process.execPath}" freezer.mjs`, ...onBuild(9222).slice(2), "--timeout", "3"],
      { cwd },
    );
    expect(run.results.map((result) => [result.status, ...brief(result)])).toEqual([
      ["fail", "server-error:server"],
      ["pass"],
    ]);
  });

  it("serves git bisect run: 0 for good, 1 for bad, and 125 where the case cannot run", async () => {
    const codeOf = async (data, on = onBuild(9222)) =>
      (await conform(["--bisect-skip", "--no-stream", ...on], { cwd: scratch({ "cases/a.json": data }) }))
        .code;
    const blocked = noteCase("x", {
      request: NOTE_REQUEST,
      output: noteCall("x").replace("post_note", "other"),
    });
    const codes = [noteCase("x"), noteCase(" x"), blocked].map((data) => codeOf(data));
    expect(await Promise.all([...codes, codeOf(noteCase("x"), ["--llama-server", "not-built"])])).toEqual([
      0, 1, 125, 125,
    ]);
  });
});
