// Runs the commands that the README and the manual show, in a folder that has the files that they name.
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { wordsOfCommand } from "../../src/util/text.ts";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, scratch, start, startRecorder } from "../support/cli.js";
import { har } from "../support/har.js";
import { build, python, templates } from "../support/needs.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const PAGES = [
  "README.md",
  ...readdirSync(inRepo("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(inRepo(page), "utf8");

/** Lines that start with another program, or name one that tests do not have, are covered by the tests of their set-up. */
const commandsOf = (page) =>
  [...textOf(page).matchAll(/^```sh\n(.*?)^```/gms)]
    .flatMap(([, block]) => block.split("\n"))
    .filter((line) => line.startsWith("conform ") && !line.includes("docker"))
    .map((line) => line.replace(/\s+# .*/, ""));

describeWith([build(8224), build(8606), build(9222), templates, python], "the commands of", () => {
  let files;
  let server;
  beforeAll(async () => {
    const model = scriptedModel();
    const later = noteCase("x", { tags: ["later-turn", "mistral-nemo"] });
    files = scratch({
      "cases/note.json": later,
      "my.jinja": TEST_TEMPLATE,
      "output.txt": noteCall("x"),
      "tools.json": NOTE_REQUEST.tools,
    });
    for (const name of ["model.gguf", "models/model.gguf"]) cpSync(model.path, join(files, name));
    cpSync(inRepo("examples"), join(files, "examples"), { recursive: true });
    const log = join(files, "server.log");
    server = await startServer(model.command(build(9222), "-lv", "5", "--log-file", log));
    const recorder = await startRecorder(["--upstream", server.url, "--server-log", log], { cwd: files });
    for (const text of ["fine", "  indented", "  again"])
      await chatText(recorder.url, {
        ...(await model.cue(server.url, NOTE_REQUEST, noteCall(text))),
        stream: true,
      });
    await recorder.waitFor(/#3 /);
    await recorder.stop();
    await conform(["recordings", "--json", "results.json"], { cwd: files });
    writeFileSync(join(files, "traffic.har"), har({ reply: completion({ content: "Hi" }) }));
  });

  /** Only what would take a fixed port, or minutes, is changed. */
  function argsOf(line) {
    const [, ...args] = wordsOfCommand(line.replace("localhost:8080", server.url));
    if (["record", "view", "serve"].includes(args[0]))
      return [
        args[0],
        ...args.slice(1).filter((word, at, all) => word !== "--port" && all[at - 1] !== "--port"),
      ].toSpliced(1, 0, "--port", "0");
    if (args.includes("--server")) return [...args, "--grep", "live/no-call-needed", "--bundled"];
    return args.includes("--bundled") ? [...args, "--grep", "hermes/one-call"] : args;
  }

  it.for(PAGES.filter((page) => commandsOf(page).length > 0))("%s", async (page) => {
    const cwd = scratch();
    cpSync(files, cwd, { recursive: true });
    const binaries = { "llama-server": 9222, new: 9222, b: 9222, middle: 8606, old: 8224, a: 8224 };
    for (const [name, number] of Object.entries(binaries)) symlinkSync(build(number).path, join(cwd, name));
    const PATH = [cwd, dirname(python.path), process.env.PATH].join(delimiter);
    for (const line of commandsOf(page)) {
      const args = argsOf(line);
      const run = start(args, { cwd, env: { PATH, CONFORM_TEMPLATES: templates.path } });
      if (args.includes("--port")) await run.waitFor(/Ctrl-C/).then(() => run.stop());
      const { code, stdout, stderr } = await run.ended;
      const failureShown = code === 1 && /\d+ failed/.test(stdout);
      expect(code === 0 || failureShown, `${line}\nexited with ${code}\n${stdout}${stderr}`).toBe(true);
    }
  });
});

describe("the links of", () => {
  const anchorsOf = (text) =>
    text.match(/(?<=^#+ ).*/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

  it.for(PAGES)("%s lead somewhere", (page) => {
    const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(inRepo(target)) || (anchor && !anchorsOf(textOf(target)).includes(anchor));
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
