import { utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { offerNewestLog } from "../../src/diagnose/doctor/log-offer.ts";
import { Follower } from "../../src/replay/follow.ts";
import { run } from "../../src/replay/run.ts";
import { findInputs } from "../../src/traffic/input-files.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { AGENTS, leftAsText } from "./logs.js";
import { listFaults, saved } from "./support.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const DONE = { text: "It says hello." };

/** The same log, as a program such as jq may write it again. */
function reordered(file, log, order) {
  const inOrder = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(order(Object.entries(value))) : value;
  const records = file.endsWith(".jsonl") ? log.trim().split("\n") : [log];
  return records.map((record) => `${JSON.stringify(JSON.parse(record), inOrder)}\n`).join("");
}

describe.each(Object.entries(AGENTS))("the log of %s", (client, { file, write, read, unknown, invalid }) => {
  const [name, key] = read;
  const reading = (path, result = "hello") => ({ name, values: { [key]: path }, result });
  const judge = (steps, options) => run({ paths: [saved(file, write(steps))], ...options });

  it("passes with parallel calls, a tool of the user's, arguments of another release and a reply that was stopped", async () => {
    const steps = [
      { calls: [reading("a.txt"), reading("b.txt")] },
      { calls: [{ name: "mcp_search", values: {}, result: "none" }] },
      { calls: [{ name, values: { renamed: "a.txt" }, result: "hello" }] },
      { text: "", stopped: true },
      DONE,
    ];
    const { results, exitCode } = await judge(steps);
    expect(results.map(({ status, findings, turn }) => [status, findings, turn]).slice(0, 4)).toEqual(
      [1, 2, 3, 4].map((turn) => ["pass", [], turn]),
    );
    expect(results[0].reply.tool_calls).toHaveLength(2);
    expect(exitCode).toBe(0);
  });

  it("shows a call that was left as text, with the profile's tools, and says so", async () => {
    const warn = vi.fn();
    const outcome = await judge([{ calls: [reading("a.txt")] }, leftAsText(read)], { warn });
    expect(listFaults(outcome)).toEqual(["call-in-content/unknown"]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("does not list the tools")]]);
  });

  it("shows the calls that the agent rejected", async () => {
    const steps = [
      { calls: [{ name: "fetch", values: {}, result: unknown, isError: true }] },
      { calls: [{ name, values: {}, result: invalid, isError: true }] },
    ];
    expect(listFaults(await judge(steps))).toEqual(["unknown-tool/unknown", "arguments-schema/unknown"]);
  });

  it("shows a server's error once, however often the agent tried", async () => {
    const error = '500 {"error":{"message":"Jinja Exception: Unknown role."}}';
    const outcome = await judge([{ error }, { error }]);
    expect(outcome.results).toHaveLength(1);
    expect(listFaults(outcome)).toEqual(["server-error/template"]);
  });

  it("keeps only the newest turns of a long conversation", async () => {
    const steps = Array.from({ length: 8 }, (_, at) => ({
      calls: [reading(`${at}.txt`, `${at} `.repeat(30_000))],
    }));
    const { results, exitCode } = await judge([...steps, DONE]);
    expect([exitCode, results.at(-1).turn]).toEqual([0, 9]);
    expect(results.at(-1).detail.request.messages.filter(({ role }) => role === "tool")).toHaveLength(2);
  });

  it("is never green when nothing in it was read, or when it is cut off", async () => {
    const warn = vi.fn();
    await expect(judge([], { warn })).rejects.toThrow(/no case or exchange.*conform record/s);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining(`conform doctor --client ${client}`));
    const sound = saved(file, write([DONE]));
    expect((await run({ paths: [sound, saved(file, write([]))] })).exitCode).toBe(2);
    expect(
      (await run({ paths: [saved(file, write([{ calls: [reading("a")] }, DONE]).slice(0, -20))] })).exitCode,
    ).toBe(2);
  });

  it.each([
    ["sorted", (members) => members.toSorted()],
    ["reversed", (members) => members.toReversed()],
  ])("reads the same with its keys %s", async (_, order) => {
    const log = write([leftAsText(read)]).replace("Read a.txt", "Read a.txt. ".repeat(100));
    const outcome = await run({ paths: [saved(file, reordered(file, log, order))] });
    expect(listFaults(outcome)).toEqual(["call-in-content/unknown"]);
    expect(outcome.results[0].reason).toMatch(/^Rebuilt from .* log/);
  });

  it("reads the same with a byte order mark and CRLF, and for the live view", async () => {
    const path = saved(file, `\ufeff${write([leftAsText(read)]).replaceAll("\n", "\r\n")}`);
    expect(listFaults(await run({ paths: [path] }))).toEqual(["call-in-content/unknown"]);
    const seen = [];
    await new Follower(
      [path],
      ({ rebuilt }) => seen.push(rebuilt.client),
      () => {},
    ).catchUp(new AbortController().signal);
    expect(seen).toEqual([client]);
  });
});

it("knows a log whose first line is longer than the part that tells a file's kind", async () => {
  const log = AGENTS["claude-code"].write([DONE]).replace("Read a.txt", "word ".repeat(60_000));
  expect((await run({ paths: [saved("log.jsonl", log)] })).exitCode).toBe(0);
});

it("takes no case for a log, though a call in it has a member of one", () => {
  const calls = [{ name: "resume", arguments: { type: "chat", sessionId: "s" } }];
  const file = saved("case.json", { version: 1, expect: { tool_calls: calls }, request: { messages: [] } });
  expect(findInputs([file])).toEqual({ cases: [file], recordings: [] });
});

it("passes over lines of kinds that it does not know", async () => {
  const log = `${AGENTS.pi.write([DONE])}{"type":"weather","message":7}\n\n[1]\n`;
  expect((await run({ paths: [saved("log.jsonl", log)] })).exitCode).toBe(0);
});

it("accuses no server that the agent did not reach", async () => {
  const outcome = await run({
    paths: [saved("log.jsonl", AGENTS.pi.write([DONE, { error: "Connection error." }]))],
  });
  expect([listFaults(outcome), outcome.exitCode]).toEqual([[], 2]);
});

it.each([
  [1000, []],
  [4096, ["context-overflow/server"]],
])(
  "takes a count of %i tokens for a cut prompt only if that is the size of a context",
  async (input, faults) => {
    const words = Array.from({ length: 12_000 }, (_, at) => `word${at}`).join(" ");
    const log = AGENTS.pi
      .write([DONE])
      .replace("Read a.txt", words)
      .replace('"stopReason"', `"usage":{"input":${input}},$&`);
    expect(listFaults(await run({ paths: [saved("log.jsonl", log)] }))).toEqual(faults);
  },
);

it("offers the newest log of this folder to a bare doctor, and reads it only with a yes", async () => {
  const here = process.cwd();
  const [older, newer] = [
    `claude/projects/${here.replace(/[^a-z\d]/gi, "-")}/a.jsonl`,
    "codex/sessions/2026/b.jsonl",
  ];
  const home = scratch({
    [older]: AGENTS["claude-code"].write([DONE], here),
    [newer]: AGENTS.codex.write([DONE], here),
    "codex/sessions/2026/c.jsonl": AGENTS.codex.write([DONE], "/elsewhere"),
  });
  vi.stubEnv("CLAUDE_CONFIG_DIR", join(home, "claude"));
  vi.stubEnv("CODEX_HOME", join(home, "codex"));
  vi.stubEnv("PI_CODING_AGENT_DIR", home);
  utimesSync(join(home, older), 1, 1);
  utimesSync(join(home, newer), 2, 2);
  const confirm = async () => true;
  expect(await offerNewestLog({ confirm })).toEqual([join(home, newer)]);
  utimesSync(join(home, older), 3, 3);
  expect(await offerNewestLog({ confirm })).toEqual([join(home, older)]);
  expect(await offerNewestLog({ confirm: async () => false })).toEqual([]);
  expect(await offerNewestLog({ confirm, client: ["pi"] })).toEqual([]);
  const onProgress = vi.fn();
  expect(await offerNewestLog({ onProgress })).toEqual([]);
  expect(onProgress).toHaveBeenCalledWith(expect.stringContaining("a.jsonl"));
});
