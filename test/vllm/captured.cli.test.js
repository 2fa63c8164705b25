import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { program, serveCaptured } from "../support/captured-replies.js";
import { noteCase } from "../support/cases.js";
import { atEnd, cleanUp, conform, results, start } from "../support/cli.js";
import { withCases } from "../support/engine-workflows.js";
import { mockServer } from "../support/traffic.js";
import { CAPTURED, describeVllm, standIn } from "./suite.js";

let url;
beforeAll(async () => {
  url = await serveCaptured(CAPTURED);
});
afterAll(cleanUp);

describeVllm(() => url);

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const failingWith = (words) => program("sh", "-c", 'echo "$0" >&2; exit 2', words);

describe("a render server that conform starts", () => {
  it("is on loopback, reports nothing, lacks the user's key, and leaves nothing behind", async () => {
    const vllm = standIn(url);
    await conform(["good.json", "--vllm", vllm.path], { cwd: withCases(), env: { VLLM_API_KEY: "secret" } });
    const [{ pid, args, env }] = vllm.listStarts();
    expect(args.join(" ")).toMatch(
      /^launch render \S+ .*--tool-call-parser qwen3_coder --host 127\.0\.0\.1 --port/,
    );
    expect(env).toMatchObject({ VLLM_NO_USAGE_STATS: "1", DO_NOT_TRACK: "1", HF_HUB_OFFLINE: "1" });
    expect([env.VLLM_API_KEY, existsSync(args[2]), isRunning(pid)]).toEqual([undefined, false, false]);
  });

  it("runs an agent's requests, but only with the user's template", async () => {
    const [vllm, cwd] = [standIn(url), withCases()];
    const args = ["--client", "opencode", "--vllm", vllm.path];
    expect((await conform(args, { cwd })).stderr).toContain("--client with --vllm needs your template");
    const run = await results([...args, "--", "--chat-template=tagged.jinja"], { cwd });
    // Their replies were not captured, so the stand-in's error shows that each was sent.
    const own = run.results.filter(({ case: id }) => /^opencode\/(?!.*-call$)/.test(id));
    const errors = new Set(own.map(({ findings }) => findings[0]?.message));
    expect([...errors]).toEqual([expect.stringContaining("No reply was captured")]);
  });

  it("starts once for each parser, in whatever order the cases come", async () => {
    const hermes = noteCase("a", { format: "hermes", template: "tagged.jinja", output: "Hi", expect: {} });
    const vllm = standIn(url);
    const cases = ["good.json", "hermes.json", "ref.json"];
    await conform([...cases, "--vllm", vllm.path, "--jobs", "1"], {
      cwd: withCases({ "hermes.json": hermes }),
    });
    const parsers = vllm.listStarts().map(({ args }) => args[args.indexOf("--tool-call-parser") + 1]);
    expect(parsers).toEqual(["qwen3_coder", "hermes"]);
  });

  it("is ended by Ctrl-C while it starts", async () => {
    const { url: neverReady } = await mockServer(() => {});
    const vllm = standIn(neverReady);
    const run = start(["good.json", "--vllm", vllm.path], { cwd: withCases() });
    await expect.poll(vllm.listStarts, { timeout: 60_000 }).toHaveLength(1);
    await run.stop();
    const [{ pid, args }] = vllm.listStarts();
    expect([isRunning(pid), existsSync(args[2])]).toEqual([false, false]);
  });
});

describe("a vLLM that cannot be used", () => {
  const noRoutes = () => mockServer((_, response) => response.writeHead(404).end());
  async function withoutStreams() {
    const older = createServer(({ url: path }, response) =>
      response.writeHead(path === "/health" ? 200 : 404).end(),
    );
    await once(older.listen(0, "127.0.0.1"), "listening");
    atEnd(() => older.close().closeAllConnections());
    return `http://127.0.0.1:${older.address().port}`;
  }

  it.for([
    ["is missing", async () => "./gone", "could not be started"],
    [
      "has no render server",
      async () => failingWith("vllm: error: argument subparser: invalid choice: 'launch'"),
      'has no "launch render" command',
    ],
    ["derenders no stream", async () => standIn(await withoutStreams()).path, "too old"],
    ["is another server's URL", async () => (await noRoutes()).url, 'Start it with "vllm launch render"'],
  ])("%s, and the message says what to install", async ([, findVllm, cause]) => {
    const run = await conform(["good.json", "ref.json", "--vllm", await findVllm()], { cwd: withCases() });
    expect([run.code, run.stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(run.stderr).toMatch(/Install vLLM 0\.35\.0 or later with: pip install --upgrade vllm\n$/);
  });

  it("gives its own reason as an error, and is blamed for nothing", async () => {
    const vllm = failingWith("KeyError: 'invalid tool call parser: nonesuch'");
    const run = await results(["good.json", "--vllm", vllm, "--", "--tool-call-parser", "nonesuch"], {
      cwd: withCases(),
    });
    expect(run.results).toMatchObject([
      { status: "error", reason: expect.stringContaining("parser: nonesuch") },
    ]);
    expect(run.code).toBe(2);
  });
});
