// The tests that run on captured replies in CI, and on a real vLLM in the python tier.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { program } from "../support/captured-replies.js";
import { noteCase } from "../support/cases.js";
import { brief, conform, inRepo, results, scratch, startRecorder } from "../support/cli.js";
import { itRunsTheWorkflows, outcome, REF_CASE, withCases } from "../support/engine-workflows.js";
import { chatText, exchangesIn, NOTE_REQUEST, noteCall } from "../support/traffic.js";

export const CAPTURED = inRepo("test/vllm/captured.jsonl");

/** A `vllm` whose render server is the one at `url`. */
export function standIn(url) {
  const log = join(scratch(), "starts.jsonl");
  const path = program(process.execPath, inRepo("test/vllm/stand-in.js"), url, log);
  const listStarts = () =>
    readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { path, listStarts };
}

/** The scripted server generates what a request has in `user`. */
const saying = (user, request, stream) => ({ model: "puppet", ...request, user, stream });

const withoutChance = (reply) => reply.replace(/"chatcmpl-[\w-]+"|"created":\d+/g, "");

/** `findUrl` gives the address of a server with the parser qwen3_coder, once the tests run. */
export function describeVllm(findUrl) {
  describe("--vllm BIN", () => {
    itRunsTheWorkflows({
      engine: "vllm",
      identity: { name: "vLLM", version: "0.35.0" },
      modes: ["whole", "streamed"],
      findProgram: () => standIn(findUrl()).path,
    });

    it("judges an output that was cut off, a request alone, and a template that refuses", async () => {
      const template = "tagged.jinja";
      const cwd = withCases({
        "cut.json": noteCase("", {
          template,
          output: "It is a lo",
          cut_off: true,
          expect: { finish_reason: "length" },
        }),
        "request.json": { version: 1, template, request: NOTE_REQUEST },
        "refused.json": noteCase("a", { template: "refusing.jinja" }),
        "refusing.jinja": "{{ raise_exception('No tools, please') }}",
      });
      const run = await results(
        ["cut.json", "request.json", "refused.json", "--vllm", standIn(findUrl()).path],
        { cwd },
      );
      expect(run.results.map(({ status }) => status)).toEqual(["pass", "pass", "fail"]);
      expect(run.results[2].findings[0].message).toContain("No tools, please");
      expect(run.results[2].findings[0].layer).not.toBe("server");
    });
  });

  describe("--vllm URL", () => {
    it("runs the cases of the server's format, and skips the others", async () => {
      const cases = ["good.json", "ref.json", inRepo("cases/hermes/one-call.yaml")];
      const run = await results([...cases, "--vllm", findUrl()], { cwd: withCases() });
      expect(run.results.map(outcome)).toEqual(["pass", "arguments-schema:server", "skip"]);
      expect(run.results[2].reason).toBe("The server's model writes qwen3-coder.");
    });
  });

  describe("recording vLLM", () => {
    const requests = [false, true].flatMap((stream) => [
      saying(noteCall("hello"), NOTE_REQUEST, stream),
      saying(REF_CASE.output, REF_CASE.request, stream),
    ]);

    async function record(...flags) {
      const recorder = await startRecorder(["--upstream", findUrl(), ...flags]);
      const replies = [];
      for (const request of requests) replies.push(await chatText(recorder.url, request));
      await recorder.waitFor(/#4 /);
      await recorder.stop();
      return { ...recorder, replies, exchanges: await exchangesIn(recorder.folder) };
    }

    it("gets prompt and raw output with --ask-raw, which settle the blame, and the client sees no difference", async () => {
      const { replies, exchanges, folder } = await record("--ask-raw");
      const direct = await Promise.all(requests.map((request) => chatText(findUrl(), request)));
      expect(replies.map(withoutChance)).toEqual(direct.map(withoutChance));
      expect(exchanges.map(({ raw }) => raw.text)).toEqual(requests.map(({ user }) => user));
      for (const { prompt } of exchanges) expect(prompt).toMatch(/Tools:.*<\|im_start\|>assistant\n$/s);
      const blamed = ["pass", "arguments-schema:server"];
      expect((await results([folder])).results.map(outcome)).toEqual([...blamed, ...blamed]);
    });

    it("starts vllm serve on loopback, and ends it", async () => {
      const { path, listStarts } = standIn(findUrl());
      const binary = join(scratch(), "vllm");
      symlinkSync(path, binary);
      const recorder = await startRecorder(["--ask-raw", "--", binary, "serve", "org/model"]);
      await chatText(recorder.url, requests[0]);
      await recorder.stop();
      expect((await exchangesIn(recorder.folder))[0].raw.text).toBe(requests[0].user);
      const [{ args, pid }] = listStarts();
      expect(args.slice(0, 4)).toEqual(["serve", "org/model", "--host", "127.0.0.1"]);
      expect(() => process.kill(pid, 0)).toThrow();
    });

    it("adds nothing to a request without it, and then does not blame the server", async () => {
      const { exchanges, folder, stderr } = await record();
      expect(stderr).toContain("--ask-raw");
      expect(exchanges.map(({ engine, raw }) => [engine, raw])).toEqual(
        requests.map(() => ["vllm", undefined]),
      );
      expect(brief((await results([folder])).results[1])).toEqual(["arguments-schema:unknown"]);
      expect((await conform([folder])).stdout).toContain("--ask-raw");
    });
  });
}
