// Where the evidence is thin or misleading, nobody may be accused in error.

import { describe, expect, it } from "vitest";
import { Judge } from "../../src/assert/judge.ts";
import { subjectOfCase } from "../../src/cases/load.ts";
import { llamaCppTraits } from "../../src/engines/llama-cpp/traits.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { TRAIN } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { brief } from "../support/cli.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { HERMES_LIKE } from "../templates/invented.js";
import { judged, replyCalling, verdict } from "./verdict.js";

const CALL = write(WRITERS.hermes, { calls: [TRAIN] }).output;
const HALF_CALL = CALL.slice(0, CALL.indexOf("Lei") + 3);
const answered = (status, message) => ({ failure: { kind: "status", status, message } });

describe("an error that quotes the model", () => {
  const words = [
    "a word",
    "the template",
    "a grammar",
    "requires --jinja",
    "raise_exception",
    "Failed to parse tools",
  ];

  it.each([...words, "failed to parse grammar"])("is blamed alike when the model wrote %s", (text) => {
    const raw = `Write {name} in ${text}.`;
    const blamed = (message) =>
      verdict({ raw, ...answered(500, message) }, { format: "llama3", recorded: true });
    expect(blamed(`Failed to parse input at pos 6: {name} in ${text}.`)).toEqual([
      "fail",
      "server-error:server",
    ]);
    expect(blamed(`Invalid diff: '${text}' not found at start of ''`)).toEqual([
      "fail",
      "server-error:server",
    ]);
    expect(blamed(`cannot read the call: raw='${text}'`)).toEqual(["fail", "server-error:unknown"]);
  });

  it("does not turn a refusal into the server's own fault", () => {
    const refusal = answered(400, "Invalid value: 'Failed to parse input'");
    expect(verdict(refusal)).toEqual(["fail", "request-refused:unknown"]);
    expect(verdict(answered(400, "Unable to generate parser"))).toEqual(["fail", "server-error:server"]);
  });
});

it("shows the last line of a template's exception, and blames by that line", () => {
  const trace = (last) =>
    `\n---\nWhile executing CallExpression at line 9, column 3 in source:\n${"raise_exception(x) ".repeat(20)}\n   ^\nError: ${last}`;
  const [refusal] = judged(answered(500, trace("Jinja Exception: Put it first."))).findings;
  expect(refusal).toMatchObject({
    layer: "template",
    message: "HTTP 500: Error: Jinja Exception: Put it first.",
  });
  expect(refusal.evidence.quotes[0].text).toContain("Put it first.");
  expect(verdict(answered(500, trace("Unknown filter")))).toEqual(["fail", "server-error:unknown"]);
});

describe("a 4xx", () => {
  it.each([401, 403, 404, 429])("of %i is a fault of the set-up, also for a case with expect", (status) => {
    expect(verdict(answered(status, "No"), { expect: { content: "Hi" } })).toEqual(["error"]);
  });

  it("is a refused request, blamed only where the evidence says whose fault it is", () => {
    const orphan = { request: { messages: [{ role: "tool", tool_call_id: "x", content: "1" }] }, all: true };
    expect(verdict(answered(400, "gemma does not support tools"))).toEqual([
      "fail",
      "request-refused:server",
    ]);
    expect(verdict(answered(422, "No"))).toEqual(["fail", "request-refused:unknown"]);
    expect(verdict(answered(400, "No"), orphan)).toEqual([
      "fail",
      "orphan-tool-result:client",
      "request-refused:client",
    ]);
  });

  it("is no pass when its rule is off, unless the case expects it", () => {
    expect(verdict(answered(400, "No"), { levels: { "request-refused": "off" } })).toEqual(["skip"]);
    expect(judged(answered(400, "No"), { expect: { findings: ["request-refused"] } }).status).toBe("pass");
  });
});

describe("an output that the model did not end", () => {
  const required = { request: { tool_choice: "required", max_tokens: 8 } };
  const stopping = { format: "hermes", recorded: true, request: { stop: ["den"] } };
  const halfCall = { raw: HALF_CALL, content: HALF_CALL };

  it("names the limit that came before a required call", () => {
    const cut = { content: "Let me see", finishReason: "length" };
    const [finding, ...others] = judged({ ...cut, completionTokens: 8 }, required).findings;
    expect([finding.rule, finding.layer, others]).toEqual(["output-cut", "client", []]);
    expect(finding.message).toContain("limit of 8 tokens");
    expect(verdict({ ...cut, completionTokens: 5 }, required)).toEqual(["pass", "output-cut:unknown?"]);
    expect(verdict({ content: "Let me see" }, required)).toEqual(["fail", "tool-choice-ignored:server"]);
    expect(verdict(cut)).toEqual(["pass"]);
  });

  it("names the stop string that fell inside a call, and blames the model for none of it", () => {
    const result = judged({ ...halfCall, stopString: "den" }, stopping);
    expect(brief(result)).toEqual(["output-cut:client", "call-in-content:client", "marker-leak:client?"]);
    expect(result.findings[0].message).toContain('stop string "den" ended');
  });

  it("is nobody's fault where it is not known whether the stop string ended it", () => {
    const broken = {
      calls: [{ id: "a", name: TRAIN.name, arguments: '{"station": "Lei' }],
      finishReason: "tool_calls",
    };
    expect(verdict(halfCall, stopping)).toEqual(["fail", "output-cut:unknown"]);
    expect(verdict(broken, stopping)).toEqual(["fail", "output-cut:unknown"]);
  });

  it("is told from one that the model ended, and from a stop string that did no harm", () => {
    expect(verdict({ ...halfCall, endedByModel: true }, stopping)).toEqual([
      "fail",
      "malformed-output:model",
    ]);
    expect(verdict({ raw: "Lei", content: "Lei", stopString: "den" }, stopping)).toEqual(["pass"]);
    expect(verdict({ raw: CALL, ...replyCalling(TRAIN) }, stopping)).toEqual(["pass"]);
  });

  it("blames neither the model nor a limit where the server died in the middle of it", () => {
    const died = { raw: HALF_CALL, rawUnfinished: true, failure: { kind: "connection", message: "closed" } };
    expect(verdict(died, { ...stopping, cut_off: true })).toEqual(["fail", "server-error:server"]);
  });
});

describe("a marker in the content", () => {
  const usage = { content: "Run it so:\n\n    tool [OPTIONS] [ARGS]\n\nThat is all." };

  it("counts only if the known format has it", () => {
    expect(verdict(usage, { format: "hermes", recorded: true })).toEqual(["pass"]);
    expect(verdict(usage, { format: "mistral", recorded: true })).toEqual(["fail", "marker-leak:unknown"]);
  });

  it("only warns if it is like a word and no format is known", () => {
    expect(verdict(usage)).toEqual(["pass", "marker-leak:unknown?"]);
    expect(verdict({ content: `${usage.content}<|im_end|>` })).toEqual(["fail", "marker-leak:server"]);
  });
});

describe("a format that the template only suggests", () => {
  const template = "Write calls in <tool_call> tags. <ponder></ponder> <think>";
  const under = (observed) => ({ observed: { template, ...observed } });
  const otherSyntax = `<tool_call>\n(${TRAIN.name} Leiden)\n</tool_call>`;

  it("blames nobody for an output that it cannot read", () => {
    expect(verdict({ raw: otherSyntax, ...replyCalling(TRAIN) }, under())).toEqual(["pass"]);
    const thought = { raw: "<ponder>Hm.</ponder>Hi", reasoning: "Hm.", content: "Hi" };
    expect(verdict(thought, under())).toEqual(["pass"]);
    const unread = { raw: otherSyntax, ...answered(500, "Failed to parse input at pos 0: <tool_call>") };
    expect(verdict(unread, under())).toEqual(["fail", "server-error:unknown"]);
  });

  it("blames as before once the output or the template's own rendering bears it out", () => {
    const broken = { raw: HALF_CALL, content: HALF_CALL };
    expect(verdict(broken, under())).toEqual(["fail", "malformed-output:model"]);
    expect(verdict({ raw: otherSyntax, content: "Hm" }, under({ template: HERMES_LIKE }))[1]).toBe(
      "malformed-output:model",
    );
    expect(verdict({ raw: "<b>Hi</b>", content: "Hi" }, under())).toEqual(["fail", "parse-differs:server"]);
  });
});

describe("a turn that is rendered otherwise than it was generated", () => {
  function secondTurn({ replied, rendered }) {
    const judge = new Judge(builtinFormats);
    const opening = `${JSON.stringify(NOTE_REQUEST.tools)} Post it. `;
    const call = { name: "post_note", arguments: JSON.stringify({ text: replied }) };
    const exchange = (id, messages, attempt) => {
      const request = { ...NOTE_REQUEST, messages };
      const subject = subjectOfCase({ version: 1, id, format: "qwen3-coder", request }, "a.yaml");
      const reply = { content: "", reasoning: "", calls: [], finishReason: "stop", ...attempt.reply };
      subject.recorded = {
        author: "model",
        parser: "server",
        engine: llamaCppTraits,
        attempts: [{ mode: "whole", ...attempt, reply }],
      };
      return judge.judge(subject, "t", subject.recorded);
    };
    const reply = { calls: [{ id: "a", ...call }], finishReason: "tool_calls" };
    exchange("first", NOTE_REQUEST.messages, { prompt: opening, raw: noteCall("  hi"), reply });
    const later = [
      { role: "assistant", tool_calls: [{ id: "a", function: call }] },
      { role: "tool", tool_call_id: "a", content: "Posted" },
    ];
    const attempt = { prompt: `${opening}${rendered} Posted`, raw: "Done", reply: { content: "Done" } };
    const { findings } = exchange("second", [...NOTE_REQUEST.messages, ...later], attempt);
    return findings.map(({ layer, caused_by }) => [layer, caused_by]);
  }

  it("folds under the server's altering of an argument", () => {
    expect(secondTurn({ replied: " hi", rendered: noteCall(" hi") })).toEqual([
      ["server", { case: "first", rule: "arguments-altered" }],
    ]);
  });

  it("is the template's doing where the server read it rightly, or the difference comes earlier", () => {
    expect(secondTurn({ replied: "  hi", rendered: noteCall("hi") })).toEqual([["template", undefined]]);
    expect(secondTurn({ replied: " hi", rendered: `\n${noteCall(" hi")}` })).toEqual([
      ["template", undefined],
    ]);
    expect(secondTurn({ replied: "  hi", rendered: noteCall("  hi") })).toEqual([]);
  });
});

describe("the audit of a case with output", () => {
  const audit = (request, prompt, fields) =>
    verdict({ content: "Hi", prompt }, { output: "Hi", request: { tools: [], ...request }, ...fields });
  const user = { role: "user", content: "Go." };

  it.each(["system", "developer"])("fails on a %s message that is dropped", (role) => {
    const messages = [user, { role, content: "/no_think Keep the archive." }];
    expect(audit({ messages }, "Go.")).toEqual(["fail", "prompt-mismatch:template"]);
    expect(audit({ messages }, "Keep the archive. Go.")).toEqual(["pass"]);
  });

  it("fails on a required parameter whose name is in the prompt only as a keyword", () => {
    const task = (required) => ({
      name: "task",
      description: "Starts one",
      parameters: { required, properties: { description: { type: "string" } } },
    });
    const request = (required) => ({ tools: [{ type: "function", function: task(required) }] });
    const prompt = (inner) => `task{description:"Starts one",parameters:{properties:{${inner}}}} Go.`;
    expect(audit(request(["description"]), prompt(""))).toEqual(["fail", "prompt-mismatch:template"]);
    expect(audit(request([]), prompt(""))).toEqual(["pass", "prompt-mismatch:template?"]);
    expect(audit(request(["description"]), prompt("description:{type:STRING}"))).toEqual(["pass"]);
    expect(audit(request(["description"]), "// Starts one\ntask(description: string) Go.")).toEqual(["pass"]);
  });

  const called = (text) => [
    user,
    {
      role: "assistant",
      tool_calls: [{ id: "a", function: { name: "book", arguments: '{"crew":["Ada","Bo"]}' } }],
    },
    { role: "tool", tool_call_id: "a", content: text },
  ];

  it("fails on a list whose items run together", () => {
    const messages = called("Booked");
    expect(audit({ messages }, 'Go. book <param name="crew">AdaBo</param> Booked')).toEqual([
      "fail",
      "prompt-mismatch:unknown",
    ]);
    expect(audit({ messages }, "Go. book(crew=['Ada', 'Bo']) Booked")).toEqual(["pass"]);
    expect(audit({ messages: called("crew: AdaBo") }, "Go. book(crew=[Ada, Bo]) crew: AdaBo")).toEqual([
      "pass",
    ]);
  });

  it("only warns of the rest, unless the case was promoted for it or the rule is raised", () => {
    const lacksResult = (fields) => audit({ messages: called("Booked") }, "Go. book(crew=[Ada, Bo])", fields);
    const fails = ["fail", "prompt-mismatch:template"];
    expect(lacksResult()).toEqual(["pass", "prompt-mismatch:template?"]);
    expect(lacksResult({ promoted_for: ["prompt-mismatch"] })).toEqual(fails);
    expect(lacksResult({ levels: { "prompt-mismatch": "error" } })).toEqual(fails);
    expect(lacksResult({ rules: { "prompt-mismatch": "error" } })).toEqual(fails);
    expect(
      lacksResult({ rules: { "prompt-mismatch": "error" }, levels: { "prompt-mismatch": "on" } })[0],
    ).toBe("pass");
  });
});
