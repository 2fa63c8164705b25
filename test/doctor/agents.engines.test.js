import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { text } from "../../src/puppet/gguf.ts";
import { cleanUp, conform, results, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { mockServer } from "../support/traffic.js";
import { HERMES_LIKE } from "../templates/invented.js";
import { headerOnly, REFUSES_LATE_SYSTEM, runDoctor } from "./support.js";

afterAll(cleanUp);

const server = build(9222);
const withModel = (template, ...args) => [
  ["--client", "pi", "--", server.path, "-m", "model.gguf", ...args],
  { files: { "model.gguf": headerOnly(template) } },
];

const STALE = `{%- if tools | length > 1 %}{{ raise_exception('One tool is enough.') }}{% endif -%}${HERMES_LIKE}`;
const SOURCE = { "general.base_model.0.repo_url": text("https://huggingface.co/maker/base") };

async function startHub() {
  const files = {
    "/api/models/packer/model/tree/main?recursive=true": JSON.stringify(
      ["mmproj-Q8_0.gguf", "model-Q4_K_M.gguf", "model-Q8_0.gguf"].map((path) => ({ path })),
    ),
    "/packer/model/resolve/main/model-Q8_0.gguf": headerOnly(STALE, SOURCE),
    "/maker/base/resolve/main/chat_template.jinja": HERMES_LIKE,
  };
  const asked = [];
  const hub = await mockServer(({ url }, response) => {
    asked.push(url);
    response.writeHead(files[url] ? 200 : 404).end(files[url]);
  });
  return { asked, env: { HF_ENDPOINT: hub.url, HF_HUB_OFFLINE: "", TRANSFORMERS_OFFLINE: "" } };
}

describeWith([server], "doctor, on a server's command line", () => {
  it("says that a healthy set-up works, names the flags that it left aside, and writes no fix", async () => {
    const { code, stdout, diagnosis, cwd } = await runDoctor(
      ...withModel(HERMES_LIKE, "-c", "16384", "-ngl", "99"),
    );
    expect(diagnosis).toMatchObject({ version: 1, checks: [{ subject: "pi", verdict: "works" }] });
    expect(stdout).toMatch(/^works +pi$/m);
    expect(stdout).toContain("were not checked, since they need the real model: -ngl.");
    expect(readdirSync(cwd)).toEqual(["model.gguf", "reports"]);
    expect(code).toBe(0);
  });

  it("does not fail a model that makes one call at a time for a history with two", async () => {
    const firstOnly = HERMES_LIKE.replace(
      "for call in message.tool_calls",
      "for call in message.tool_calls[:1]",
    );
    expect((await runDoctor(...withModel(firstOnly))).check.verdict).toBe("works");
  });

  it("combines a mended template with the proxy, and the template passes by itself", async () => {
    const model = headerOnly(REFUSES_LATE_SYSTEM);
    const { code, check, stdout, cwd } = await runDoctor(
      ["--client", "Codex", "--out", "my fixes", "--", server.path, "-m", "model.gguf", "--port", "8123"],
      { files: { "model.gguf": model } },
    );
    expect(check).toMatchObject({ subject: "codex", verdict: "fixable" });
    expect(check.cause).toContain("Only the first message may instruct.");
    expect(check.fix).toMatchObject({ adapters: ["flatten-tools"], repair: true, verified_on: "puppet" });
    expect(check.fix.command).toMatch(
      /^conform proxy --config '\/.*\/my fixes\/.*' --port 8123 -- .* --chat-template-file '\/.*\/my fixes\/merge-system.jinja'$/,
    );
    expect(check.note).toContain("Keep it from opening images");
    expect(stdout).toContain(check.fix.command);
    expect(code).toBe(1);

    expect(readFileSync(join(cwd, "model.gguf")).equals(model)).toBe(true);
    expect(readFileSync(check.fix.template, "utf8").endsWith(REFUSES_LATE_SYSTEM)).toBe(true);
    const again = await results(
      [
        "--client",
        "claude-code",
        "--grep",
        "first-request",
        "--llama-server",
        server.path,
        "--template",
        check.fix.template,
      ],
      { cwd },
    );
    expect(again.results.map(({ status }) => status)).toEqual(["pass"]);
  });

  it.each([
    [["--no-jinja"], { server_args: ["--jinja"], dropped_args: ["--no-jinja"] }],
    [["--chat-template", "vicuna"], { dropped_args: ["--chat-template"] }],
    [["-c", "1024", "-np", "2"], { server_args: ["--ctx-size", "65536"] }],
  ])("cures %j with a flag alone", async (args, fix) => {
    const { check, cwd } = await runDoctor(...withModel(HERMES_LIKE, ...args));
    expect(check).toMatchObject({ verdict: "fixable", fix });
    expect(check.fix.steps).toHaveLength(1);
    expect(check.fix.command.startsWith(`${server.path} -m ${cwd}/model.gguf`)).toBe(true);
  });

  it("reads the header of -hf REPO:QUANT, and prefers the publisher's template to the proxy", async () => {
    const { env } = await startHub();
    const command = ["--client", "pi", "--", server.path, "-hf"];

    const { check } = await runDoctor([...command, "packer/model:q8_0"], { env });
    expect(check.fix.steps).toEqual(["Use the template that maker/base publishes now."]);
    expect(readFileSync(check.fix.template, "utf8")).toBe(HERMES_LIKE);
    expect(await conform(["doctor", ...command, "packer/model:Q2_K"], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("has no model for Q2_K. It has"),
    });
  });

  it("does not say that an agent works where no call could be checked", async () => {
    const showsNoCalls = [
      "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}",
      '{{ m.role }}: {{ m.reasoning_content or "" }} {{ m.content or "" }}',
      "{% if m.tool_calls and not loop.last %}{{ m.tool_calls | tojson }}{% endif %}{% endfor %}",
    ].join("");
    const [args, { files }] = withModel(showsNoCalls);
    const { code, stderr } = await conform(["doctor", ...args], { cwd: scratch(files) });
    expect(stderr).toContain("cannot tell whether pi works: its requests pass, but no call was checked");
    expect(code).toBe(2);
  });

  it("asks no hub about a local file, unless that is allowed", async () => {
    const hub = await startHub();
    const [args] = withModel(STALE);
    const files = { "model.gguf": headerOnly(STALE, SOURCE) };
    const unasked = await runDoctor(args, { files, env: hub.env });
    expect(hub.asked).toEqual([]);
    expect(unasked.diagnosis.notes).toContainEqual(expect.stringMatching(/maker\/base .* --fetch-template/));
    const { check } = await runDoctor(["--fetch-template", ...args], { files, env: hub.env });
    expect(check.fix.steps).toEqual(["Use the template that maker/base publishes now."]);
  });

  it("prints a fix that keeps a key from the environment, and does not start without it", async () => {
    const [args, { files }] = withModel(HERMES_LIKE, "--host", "0.0.0.0", "--no-jinja");
    const { check, stdout } = await runDoctor(args, { files, env: { LLAMA_API_KEY: "open-sesame" } });
    expect(stdout).not.toContain("open-sesame");
    const showKey = (env) =>
      spawnSync("/bin/sh", ["-c", check.fix.command.replace(/ \S*llama-server .*/, " /usr/bin/env")], {
        env,
      });
    expect(String(showKey({ LLAMA_API_KEY: "open-sesame" }).stdout)).toContain("LLAMA_API_KEY=open-sesame");
    expect(String(showKey({}).stderr)).toContain("LLAMA_API_KEY");
    expect(String(showKey({}).stdout)).toBe("");
  });

  it.each([
    [["--", "-c", "4096"], "doctor needs your server"],
    [["--llama-server", server.path], "doctor needs your model"],
    [["--", server.path, "-m", "missing.gguf"], "cannot read missing.gguf"],
    [["--", server.path, "-m", "notes.txt"], "cannot read notes.txt as a GGUF file"],
    [["--", server.path, "-mu", "http://127.0.0.1:9/m.gguf"], "cannot read a model at a URL (--model-url)"],
    [["--client", "emacs", "--", server.path, "-m", "model.gguf"], "claude-code, codex, opencode"],
    [["--json", "model.gguf", "--", server.path, "-m", "model.gguf"], "model.gguf"],
    [["--server", "http://127.0.0.1:9", "--", server.path], "a live server has its own template"],
  ])("cannot run with %j, and says why", async (args, message) => {
    const cwd = scratch({ "model.gguf": headerOnly(TEST_TEMPLATE), "notes.txt": "Buy milk and eggs." });
    const { code, stderr } = await conform(["doctor", ...args], { cwd });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(code).toBe(2);
  });
});
