import { once } from "node:events";
import { beforeAll, expect, it } from "vitest";
import { doctor } from "../../../src/diagnose/doctor.ts";
import { scratch } from "../../support/cli.js";
import { build } from "../../support/needs.js";
import { TEST_TEMPLATE } from "../../support/scripted-model.js";
import { describeWith } from "../../support/suite.js";
import { DROPS_LATE_SYSTEM, REFUSES_LATE_SYSTEM, templateWith } from "../support.js";
import { checkFromOutside, goodAnswers, listCodes, startAnswering, startGateway } from "./support.js";

const binary = build(9222);
const TOOL = "(tool.function | tojson)";
const DROPS_RESULTS = templateWith("{%- if message.role == 'tool' -%}{%- continue -%}{%- endif -%}");
const DROPS_TOOLS = TEST_TEMPLATE.replace(TOOL, "''");
const listingParameters = (condition) =>
  TEST_TEMPLATE.replace(
    `{{- ${TOOL} + '\\n' -}}`,
    `{{- tool.function.name + tool.function.description -}}{%- for key, schema in tool.function.parameters.properties | items -%}{%- if ${condition} -%}{{- ' ' + key + (schema | tojson) -}}{%- endif -%}{%- endfor -%}`,
  );

const behindGateway = async (setUp, gateway) => startGateway(await startAnswering(binary, setUp), gateway);

describeWith([binary], "the doctor with only the address of a llama-server", () => {
  it("gives the numbers of a context that is too small, and has the model answer nothing", async () => {
    const url = await startAnswering(binary, { client: "opencode", context: 4096 });
    const steps = [];
    const check = await checkFromOutside(url, "opencode", { onStep: (step) => steps.push(step) });
    expect(listCodes(check)).toEqual(["server/too-small"]);
    expect(check.cause).toContain("4,096");
    expect(check.untried).toMatchObject([{ need: "raise-context", context_size: 32_768 }]);
    expect(check.untried[0].check_command).toBe(`conform doctor ${url} --client opencode --address-only`);
    expect(check.report_commands).toBeUndefined();
    expect(steps.filter((step) => /^Asking/.test(step))).toEqual([]);
  });

  it.each([
    [{ jinja: "--no-jinja", context: 4096 }, ["enable-tools", "raise-context"]],
    [{ context: 256 }, ["raise-context"]],
  ])("names all that the next start of %j needs", async (setUp, needs) => {
    const url = await startAnswering(binary, { client: "opencode", ...setUp });
    const { untried, findings } = await checkFromOutside(url, "opencode");
    expect(untried.map(({ need }) => need)).toEqual(needs);
    expect(findings).toHaveLength(needs.length);
  });

  it("blames a template by the server's own rendering, and cures it with the proxy", async () => {
    const url = await startAnswering(binary, { client: "claude-code", template: DROPS_LATE_SYSTEM });
    const check = await checkFromOutside(url, "claude-code");
    expect(listCodes(check)).toEqual(["template/instructions-missing"]);
    expect(check).toMatchObject({
      verdict: "fixable",
      fix: { adapters: ["merge-system"], verified_on: "live" },
    });
  });
});

describeWith([binary], "the doctor behind a gateway that tells nothing", () => {
  let healthy;
  beforeAll(async () => {
    healthy = await startAnswering(binary, { client: "pi" });
  });

  it("passes a healthy server with no condition, within its allowance", async () => {
    const gateway = await startGateway(healthy);
    const check = await checkFromOutside(gateway.url, "pi");
    expect(check).toMatchObject({ verdict: "works", findings: [] });
    expect(check.condition).toBeUndefined();
    expect(gateway.countTokens()).toBeGreaterThan(6000);
    expect(gateway.countTokens()).toBeLessThanOrEqual(30_000);
    expect(new Set(gateway.sent.map(({ request }) => request.model))).toEqual(new Set(["model"]));
  });

  it.each([
    [
      "a tool's result",
      DROPS_RESULTS,
      ["unknown/result-missing"],
      { untried: [{ need: "replace-template" }] },
    ],
    [
      "a parameter named description",
      listingParameters("key != 'description'"),
      ["unknown/parameter-missing"],
      { verdict: "fixable", fix: { adapters: ["rename-parameters"] } },
    ],
    ["nothing", listingParameters("true"), [], { verdict: "works" }],
  ])("finds by counting that a template loses %s", async (_, template, codes, outcome) => {
    const gateway = await behindGateway({ client: "opencode", template });
    const check = await checkFromOutside(gateway.url, "opencode");
    expect(listCodes(check)).toEqual(codes);
    expect(check).toMatchObject(outcome);
    expect(gateway.countTokens()).toBeLessThanOrEqual(30_000);
  });

  it("finds that no tool reaches a model which makes no call", async () => {
    const gateway = await behindGateway({ template: DROPS_TOOLS, answers: { "Use the": "I cannot." } });
    expect(listCodes(await checkFromOutside(gateway.url, "pi"))).toEqual(["unknown/tools-missing"]);
  });

  it.each([
    ["claude-code", DROPS_LATE_SYSTEM, ["merge-system"]],
    ["codex", REFUSES_LATE_SYSTEM, ["flatten-tools", "merge-system"]],
  ])("cures %s with the proxy, within its allowance", async (client, template, adapters) => {
    const gateway = await behindGateway({ client, template });
    const check = await checkFromOutside(gateway.url, client);
    expect(check.verdict).toBe("fixable");
    expect(check.fix.adapters.toSorted()).toEqual(adapters);
    expect(gateway.countTokens()).toBeLessThanOrEqual(30_000);
  });

  it("reads the context from the refusal of one long prompt", async () => {
    const gateway = await behindGateway({ client: "opencode", context: 8192 });
    const check = await checkFromOutside(gateway.url, "opencode");
    expect(check.findings).toMatchObject([{ code: "too-small", params: { contextSize: 8192 } }]);
  });

  it.each([
    ["are always the same", () => 100, /reaches the model.*tokens of context/],
    [
      "leave the tools out",
      ({ messages }) => Math.ceil(JSON.stringify(messages).length / 4),
      /reaches the model/,
    ],
  ])("accuses nobody by counts that %s", async (_, invent, condition) => {
    const edit = ({ timings, ...reply }, request) => ({
      ...reply,
      usage: { ...reply.usage, prompt_tokens: invent(request) },
    });
    const check = await checkFromOutside((await startGateway(healthy, { edit })).url, "pi");
    expect(check).toMatchObject({
      verdict: "works",
      findings: [],
      condition: expect.stringMatching(condition),
    });
  });

  it.each([
    ["server", (choice) => choice],
    ["unknown", ({ logprobs, ...choice }) => choice],
  ])("blames a lost call on %s, as the raw output is shown or not", async (layer, show) => {
    const call = goodAnswers("pi")["to read the file"];
    const edit = (reply) => {
      const [choice] = reply.choices;
      if (choice.message.tool_calls?.[0].function.name !== "read") return reply;
      const message = { role: "assistant", content: call };
      return { ...reply, choices: [show({ ...choice, message, finish_reason: "stop" })] };
    };
    const check = await checkFromOutside((await startGateway(healthy, { edit })).url, "pi");
    expect(listCodes(check)).toEqual([`${layer}/call-left`]);
    expect(check).toMatchObject({ verdict: "fixable", fix: { repair: true } });
  });

  it("gives no verdict on an agent for which the model makes no call, and keeps the others", async () => {
    const answers = {
      "the read tool": goodAnswers("pi")["to read the file"],
      "the edit tool": goodAnswers("pi")["to change the file"],
      "the Read tool": "I will not.",
      "the Edit tool": "I will not.",
    };
    const url = await startAnswering(binary, { answers });
    const options = { server: [url], addressOnly: true, client: ["claude-code", "pi"], out: scratch() };
    const { checks, notes, exitCode } = await doctor(options);
    expect(checks).toMatchObject([{ subject: "pi", verdict: "works" }]);
    expect(notes.join()).toMatch(/Claude Code.*made no call/);
    expect(exitCode).toBe(2);
    await expect(checkFromOutside(url, "claude-code")).rejects.toThrow("made no call");
  });

  it("takes a refusal of logprobs for no fault", async () => {
    const answer = ({ logprobs }) => logprobs && [400, { error: { message: "logprobs is not supported" } }];
    const gateway = await startGateway(healthy, { answer });
    expect(await checkFromOutside(gateway.url, "pi")).toMatchObject({ verdict: "works", findings: [] });
  });

  it("ends its request when it is interrupted, and sends no other", async () => {
    const stop = new AbortController();
    let closed;
    const answer = async ({ tools }, response) => {
      if (!tools) return undefined;
      closed = once(response, "close");
      stop.abort(new Error("interrupted"));
      return closed.then(() => [500, {}]);
    };
    const gateway = await startGateway(healthy, { answer });
    await expect(checkFromOutside(gateway.url, "pi", { signal: stop.signal })).rejects.toThrow("interrupted");
    await closed;
    expect(gateway.sent.filter(({ request }) => request.tools)).toHaveLength(1);
  });
});
