// Runs the commands that the README and the manual show, in a folder that has the files that they name.
//
// In a ```console block, each `$ conform ...` must print the lines that follow it, in their order. A line "..." stands
// for lines that the page leaves out. A command in a ```sh block shows no output, and must do real work.
import { once } from "node:events";
import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { wordsOfCommand } from "../../src/util/text.ts";
import { CLIENTS, cued } from "../apis/clients.js";
import { AGENTS, leftAsText } from "../rebuilt/logs.js";
import { noteCase } from "../support/cases.js";
import { atEnd, cleanUp, conform, inRepo, scratch, start, startRecorder } from "../support/cli.js";
import { har } from "../support/har.js";
import { PAGES, textOf } from "../support/manual.js";
import { build, python, templates } from "../support/needs.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const BINARIES = { "llama-server": 9222, new: 9222, b: 9222, middle: 8606, old: 8224, a: 8224 };
const RUNS_UNTIL_STOPPED = ["record", "proxy", "view", "serve"];

/** A file whose text a page shows. */
const firstBlock = (page, language) => textOf(page).split(`\`\`\`${language}\n`)[1].split("```")[0];

/** The commands of a page. Those of a console block have `shown`, the lines of their output. */
function parseCommands(text) {
  const commands = [...text.matchAll(/^```(sh|console)\n(.*?)^```/gms)].flatMap(([, kind, block]) => {
    const joined = block.replace(/ \\\n\s*/g, " ");
    if (kind === "sh") return joined.split("\n").map((line) => ({ line }));
    const [, ...entries] = joined.split(/^\$ /m);
    return entries.map((entry) => {
      const [line, ...shown] = entry.split("\n");
      return { line, shown };
    });
  });
  // Lines that start with another program, or name Docker or another engine, are covered by the tests of their set-up.
  return commands
    .filter(({ line }) => line.startsWith("conform ") && !/\b(?:docker|ollama|vllm)\b/.test(line))
    .map((command) => ({ ...command, line: command.line.replace(/\s+# .*/, "") }));
}

/** Takes out of a line what differs from one run to the next, our own variable, and the unprintable cues of the scripted model. */
const normalize = (line) =>
  line
    .replace(/\b(?:127\.0\.0\.1|localhost):\d+/g, "ADDRESS")
    .replace(/\b\d{8}-\d{6}-[0-9a-f]{4}\b/g, "RECORDING")
    .replace(/\b\d+(?:\.\d+)? ?m?s\b/g, "TIME")
    .replace(/(?<=\d(?:\/| of ))\d+(?= tokens)|\d+(?= cached)/g, "COUNT")
    .replace(/\S*\bconform-(?:test-)?\w{6}(?=\/)|"\$HOME"/g, "TEMP")
    .replace("LLAMA_ARG_THREADS=1 ", "")
    .replace(/\p{Co}+…?/gu, "")
    .trimEnd();

/** The first shown line that was not printed in its place. Order is known only within each of the two streams. */
function findMissingLine(shown, { stdout, stderr }) {
  const unread = [stdout, stderr].map((text) => text.split("\n").map(normalize));
  for (const line of shown.filter((each) => !["", "..."].includes(each.trim()))) {
    const stream = unread.find((lines) => lines.includes(normalize(line)));
    if (!stream) return line;
    stream.splice(0, stream.indexOf(normalize(line)) + 1);
  }
  return undefined;
}

/** What each command prints only when it has done its job. */
const SIGNS_OF_WORK = {
  run: /\b[1-9]\d* (?:passed|failed|known to fail|fixed)\b/,
  merge: /\b[1-9]\d* (?:passed|failed|known to fail|fixed)\b/,
  doctor: /^(?:works|fixable) /m,
  record: /^Recorded [1-9]/m,
  proxy: /http:\/\//,
  attach: /^Attached raw output to [1-9]/m,
  promote: /\.yaml\b/,
  minimize: /\.yaml\b/,
  bisect: /^The first bad build is$/m,
  export: /^Wrote |\bcurl\b|\.run\(\)/m,
  view: /http:\/\//,
  serve: /http:\/\//,
  parse: /"role"/,
  template: /\{%/,
};
const OUTPUT_FLAGS = ["--out", "--html", "--json", "--junit", "--markdown", "--baseline"];

const toolCall = (name, parameter, value) =>
  `<tool_call>\n<function=${name}>\n<parameter=${parameter}>\n${value}\n</parameter>\n</function>\n</tool_call>`;

/** What the model of `--server` says to a question of the live suite. It gets the oven wrong, as the manual shows. */
function chooseAnswer({ messages }) {
  const question = messages.at(-1).content;
  if (/oven/.test(question)) return toolCall("set_oven", "celsius", 356);
  return /train/.test(question) ? toolCall("next_train", "station", "Leiden") : "Hello.";
}

/** The scripted model says nothing by itself. This front for its real server cues each chat request. */
async function startAnsweringServer(model, upstream) {
  const front = createServer(async (request, response) => {
    let body = request.method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    if (request.url === "/v1/chat/completions") {
      const asked = JSON.parse(body);
      body = JSON.stringify(await model.cue(upstream, asked, chooseAnswer(asked)));
    }
    const reply = await fetch(upstream + request.url, { method: request.method, body });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
    response.end(await reply.text());
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  atEnd(() => front.close().closeAllConnections());
  return `127.0.0.1:${front.address().port}`;
}

describeWith([build(8224), build(8606), build(9222), templates, python], "the commands of", () => {
  let files;
  let server;
  let answering;
  /** The agent's three requests. Build 9222 drops a space from the second and the third. */
  const requests = [];

  async function actAsAgent(recorder, url) {
    for (const request of requests) await chatText(url, request);
    await recorder.waitFor(/#3 /);
  }

  async function actAsResponsesAgent(model, recorder) {
    const client = CLIENTS.responses;
    const request = await cued(model, server.url, "responses", client.request, noteCall("hello"));
    await client.streamed(recorder.url, request);
    await recorder.waitFor(/#1 /);
  }

  async function recordInto(folder, flags, act) {
    const recorder = await startRecorder(["--upstream", server.url, "--out", folder, ...flags], {
      cwd: files,
    });
    await act(recorder, recorder.url);
    await recorder.stop();
  }

  beforeAll(async () => {
    const model = scriptedModel();
    files = scratch({
      "cases/note.json": noteCase("x", { tags: ["later-turn"] }),
      "error.txt": firstBlock("docs/guides/error-or-log.md", "text"),
      "my.jinja": TEST_TEMPLATE,
      "output.txt": noteCall("x"),
      "parser.mjs": firstBlock("docs/guides/new-model.md", "js"),
      "session.json": AGENTS.opencode.write([leftAsText(AGENTS.opencode.read)]),
      "tools.json": NOTE_REQUEST.tools,
      "traffic.har": har({ reply: completion({ content: "Hi" }) }),
    });
    for (const name of ["model.gguf", "models/model.gguf"]) cpSync(model.path, join(files, name));
    cpSync(inRepo("examples"), join(files, "examples"), { recursive: true });
    const log = join(files, "server.log");
    server = await startServer(model.command(build(9222), "-lv", "5", "--log-file", log));
    answering = await startAnsweringServer(model, server.url);
    for (const text of ["fine", "  indented", "  again"]) {
      const request = await model.cue(server.url, NOTE_REQUEST, noteCall(text));
      requests.push({ ...request, model: "model", stream: true });
    }
    await recordInto("recordings", ["--server-log", log], actAsAgent);
    await recordInto("responses-traffic", ["--server-log", log], (recorder) =>
      actAsResponsesAgent(model, recorder),
    );
    // Replies find their raw output by their words, so this one has words of its own.
    const unlogged = { ...(await model.cue(server.url, NOTE_REQUEST, noteCall("later"))), stream: true };
    await recordInto("yesterday", [], (_, url) => chatText(url, unlogged));
    await conform(["recordings", "--json", "results.json"], { cwd: files });
  });

  function copyFiles() {
    const cwd = scratch();
    cpSync(files, cwd, { recursive: true });
    for (const [name, number] of Object.entries(BINARIES)) symlinkSync(build(number).path, join(cwd, name));
    return cwd;
  }

  /** Only addresses are changed, and the cases of a command that shows no output and would take minutes. */
  function buildArgs({ line, shown }) {
    const address = / --server /.test(line) ? answering : server.url;
    const [, ...args] = wordsOfCommand(line.replace("localhost:8080", address));
    if (args.includes("--help")) return args;
    if (RUNS_UNTIL_STOPPED.includes(args[0])) {
      const rest = args
        .slice(1)
        .filter((word, at, all) => word !== "--port" && all[at - 1] !== "--port")
        // A copy of the log does not grow.
        .map((word) => (word === "server.log" ? join(files, word) : word));
      return [args[0], "--port", "0", ...rest];
    }
    if (shown) return args;
    if (args.includes("--server")) return [...args, "--grep", "live/no-call-needed", "--bundled"];
    const few = args.includes("--generate") ? "generated/1-1-" : "(hermes|template)/one-call";
    return args.includes("--bundled") ? [...args, "--grep", few] : args;
  }

  async function runCommand(args, cwd) {
    const PATH = [cwd, dirname(python.path), process.env.PATH].join(delimiter);
    // One thread for a server that `record` starts, as for those that the tests start.
    const env = { PATH, CONFORM_TEMPLATES: templates.path, LLAMA_ARG_THREADS: "1" };
    if (args[1] !== "--port") return conform(args, { cwd, env });
    const run = start(args, { cwd, env });
    await run.waitFor(/Ctrl-C/);
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(run.stdout);
    // A proxy prints only faults, and sees these only in the log of a server that it has started.
    if (args[0] === "record" || (args[0] === "proxy" && args.includes("--"))) await actAsAgent(run, url);
    if (args[0] === "serve") expect(await chatText(url, requests[0])).toContain("post_note");
    if (args[0] === "view") expect(await (await fetch(url)).text()).toMatch(/<title>/);
    return run.stop();
  }

  it.for(PAGES.filter((page) => parseCommands(textOf(page)).length > 0))("%s", async (page) => {
    const folder = copyFiles();
    for (const command of parseCommands(textOf(page))) {
      const args = buildArgs(command);
      // A recorder starts at exchange 1 as the pages show it, and adds nothing to what later commands judge.
      const cwd = args[0] === "record" ? copyFiles() : folder;
      if (cwd !== folder) rmSync(join(cwd, "recordings"), { recursive: true });
      const run = await runCommand(args, cwd);
      const { code, stdout, stderr } = run;
      const transcript = `$ ${command.line}\n${stdout}${stderr}(exit code ${code})\n`;
      if (command.shown) {
        expect.soft(findMissingLine(command.shown, run), transcript).toBeUndefined();
        // A page may show a refusal, but must then show its words.
        if (code === 2)
          expect
            .soft(command.shown.join("\n"), transcript)
            .toMatch(/error|could not|Nothing was checked|^conform:/im);
        continue;
      }
      expect.soft(code === 0 || (code === 1 && /\d+ failed|^fixable /m.test(stdout)), transcript).toBe(true);
      const sign = args.includes("--help") ? /Options:/ : (SIGNS_OF_WORK[args[0]] ?? SIGNS_OF_WORK.run);
      expect.soft(stdout, transcript).toMatch(sign);
      const outputs = args.filter((_, at) => OUTPUT_FLAGS.includes(args[at - 1]));
      expect
        .soft(
          outputs.filter((path) => !existsSync(join(cwd, path))),
          transcript,
        )
        .toEqual([]);
    }
  });
});

describe("the check of a page's output", () => {
  const printed = { stdout: "at 127.0.0.1:4100 in 0.3s\nmiddle\n2 passed\n", stderr: "warning: odd\n" };

  it.for([
    [["at localhost:8080 in 1.5s", "...", "warning: odd", "2 passed"], undefined],
    [["3 passed"], "3 passed"],
    [["2 passed", "middle"], "middle"],
    [["middle", "middle"], "middle"],
    [["passed"], "passed"],
  ])("finds that %j lacks %s", ([shown, missing]) => {
    expect(findMissingLine(shown, printed)).toBe(missing);
  });
});
