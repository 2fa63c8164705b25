// A false accusation is worse than a miss. So record the corpus from a real server, and judge it with no expectations.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { diffReply } from "../../src/assert/diff.ts";
import { loadCase } from "../../src/cases/load.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { record } from "../../src/index.ts";
import { stringifyJson } from "../../src/util/json.ts";
import { FORMATS_WITH_CASES } from "../corpus/writers.js";
import { atEnd, brief, cleanUp, inRepo, scratch } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { scriptedModel, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat } from "../support/traffic.js";

afterAll(cleanUp);

/** These crash the build, or it will not render them. */
const UNRUNNABLE =
  /^functionary.*(?:markers-in-string|parallel-calls|text-before-call)|^deepseek-dsml.*(?:later-turn|after-parallel)/;

/** Faults that the templates and the build really have. docs/reference/known-faults.md lists them. */
const REAL_FAULTS = [
  /^deepseek-(?:v3\.1|r1)\S+ prompt-mismatch/,
  /^(?:harmony\/after-parallel|granite\/(?:later-turn|after-parallel))\S+ prompt-mismatch/,
  /^llama3\/python-tag /,
];

/** Exactly these cases do not come through build 9222 as written. Each gets the errors of the first row that fits. */
const DEPARTURES = [
  // The server's grammar does not let the model say the output.
  [/^(?:harmony\/bare-recipient|hermes\/last-tag-missing|minimax-m2\/parallel-calls)$/, /^$/],
  [/^(?:mistral-nemo\/no-id|mistral\/call-id)$/, /^malformed-output:model$/],
  // The server fails, or reads the output wrongly.
  [/^(?:harmony\/markers-in-string|pythonic\/answer-with-code)$/, /^server-error:server$/],
  [/^llama3\/answer-with-code$/, /^(?:server|stream)-error:server$/],
  [/^(?:deepseek-v3\.1|deepseek-dsml|qwen3-coder)\/call-in-unclosed-think$/, /^call-in-reasoning:server$/],
  [/^(?:deepseek-dsml|qwen3-coder|glm|minimax-m2)\/indented-code$/, /^arguments-altered:server$/],
  [/^qwen3-coder\/(?:blank-first-line|indented-line)$/, /^arguments-altered:server$/],
  [/^deepseek-r1\/(?:.*answer|after-parallel|draft)/, /^marker-leak:server$/],
  [/^deepseek-r1\/(?!cut-off)/, /^(?:server|stream)-error:(?:server|unknown)$/],
  [/^granite\/(?:draft-in-reasoning|reasoned-answer)$/, /^parse-differs:server$/],
  [/^granite\/(?!.*answer|after-parallel|cut-off)/, /^call-in-content:server$/],
  // It ends each pythonic call early, and reads some of them wrongly.
  [/^pythonic\/(?:indented-code|quotes-and-backslashes)$/, /^arguments-altered:server$/],
  [/^pythonic\/typed-values$/, /^arguments-invalid-json:server$/],
  [/^pythonic\/(?!.*answer|after-parallel|cut-off|draft)/, /^$/],
];

function meets({ expect: expected }, { reply, attempts: [{ finish_reason, error }] }) {
  const calls = reply?.tool_calls?.map((call) => call.function) ?? [];
  return (
    !error &&
    diffReply(expected, {
      content: reply.content ?? "",
      reasoning: reply.reasoning_content ?? "",
      calls,
      finishReason: finish_reason,
    }).length === 0
  );
}

function expectVerdict(subject, result) {
  const errors = result.findings.filter(({ severity }) => severity === "error");
  const unexplained = errors.filter(
    ({ rule }) => !REAL_FAULTS.some((fault) => fault.test(`${subject.id} ${rule}`)),
  );
  const [, departure] = DEPARTURES.find(([ids]) => ids.test(subject.id)) ?? [];
  const isAsWritten = result.raw === subject.output && meets(subject, result);
  expect.soft(isAsWritten, `whether ${subject.id} came through as written`).toBe(!departure);
  if (!departure) return expect.soft(unexplained, subject.id).toEqual([]);
  const ofTheReply = errors.filter(({ rule, caused_by }) => !caused_by && rule !== "prompt-mismatch");
  const ofThePrompt = unexplained.filter(({ rule }) => rule === "prompt-mismatch");
  expect.soft(brief({ findings: [...ofTheReply, ...ofThePrompt] }).join(" "), subject.id).toMatch(departure);
}

const LAG = 640;
/** These make the scripted model faster, and change nothing that it says. */
const FAST = ["-np", "1", "-fa", "off", "-ctk", "f32", "-ctv", "f32", "-ub", "128", "--cache-ram", "0"];

async function expectVerdicts(format, template, cases) {
  const model = scriptedModel({ template, format, lag: LAG });
  const out = scratch();
  let withEvidence = 0;
  const onExchange = () => withEvidence++;
  const recorder = await record({ command: model.command(build(9222), ...FAST), out, onExchange });
  atEnd(recorder.stop);
  for (const [index, { request, output, thinkingOpen, cutOff }] of cases.entries()) {
    const asked = {
      chat_template_kwargs: { thinking: thinkingOpen, enable_thinking: thinkingOpen },
      ...request,
    };
    const body = stringifyJson({
      ...(await model.cue(recorder.url, asked, output)),
      max_tokens: cutOff ? model.tokensIn(output) : LAG,
      stream: index % 2 === 0,
    });
    await (await chat(recorder.url, {}, { body })).text();
  }
  // A recorder that is stopped waits only a short while for evidence.
  await expect.poll(() => withEvidence).toBe(cases.length);
  await recorder.stop();
  const run = await libraryResults([out]);
  expect(run.results).toHaveLength(cases.length);
  for (const [index, result] of run.results.entries()) expectVerdict(cases[index], result);
}

const runnableCasesOf = (format) =>
  readdirSync(inRepo("cases", format))
    .map((name) => loadCase(inRepo("cases", format, name)))
    .filter(({ id }) => !UNRUNNABLE.test(id));

describeWith([build(9222)], "correct traffic on a template of our own", () => {
  it("gets no error", async () => {
    // That template has no thinking.
    const cases = runnableCasesOf("qwen3-coder").filter(({ output }) => !/think>/.test(output));
    const plain = cases.filter(({ thinkingOpen }) => !thinkingOpen);
    expect(plain.length).toBeGreaterThan(20);
    await expectVerdicts("qwen3-coder", TEST_TEMPLATE, plain);
  });
});

describeWith([build(9222), templates], "correct traffic gets no error", () => {
  it.for(FORMATS_WITH_CASES)("%s", async (format) => {
    const all = runnableCasesOf(format);
    const templateOf = (subject) => subject.template ?? builtinFormats.get(format).templates[0].file;
    for (const file of new Set(all.map(templateOf))) {
      const cases = all.filter((subject) => templateOf(subject) === file);
      await expectVerdicts(format, readFileSync(join(templates.path, file), "utf8"), cases);
    }
  });
});
