// Model-labelled traffic after public bug reports, most of it with no raw output. Each twin is healthy.
import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { brief, cleanUp, inRepo, results, scratch } from "../support/cli.js";

const FOLDER = inRepo("test/reference/traffic");

/** The findings of each file's last exchange, and words that the first of them or its advice must hold. */
const FAULTY = {
  "p05-output-discarded": [["output-withheld:server", "empty-reply:unknown"], "proxy --adapt retry-empty"],
  "p05-variant-prose": [["output-withheld:unknown?"], "71 tokens"],
  "p08-wrapped-grammar-error": [["schema-unsupported:server", "stream-error:server"], "maxLength"],
  "p09-announces-and-stops": [["call-announced:unknown?"], "Let me search"],
  "p10-unlisted-format-in-content": [["call-in-content:unknown"], "open_file"],
  "p11-thinking-as-answer": [["reasoning-in-content:unknown?"], "max_tokens"],
  "p12-dsml-leak": [["call-in-content:unknown", "marker-leak:unknown"], "run_shell"],
  "p12-variant-in-arguments": [["marker-leak:unknown"], "An argument of run_shell"],
  "p13-variant-with-raw-output": [["malformed-output:template", "empty-reply:unknown"], '"args"'],
  "p14-custom-tool-as-function-call": [["endpoint-dialect:server"], "proxy --adapt flatten-tools"],
  "p16-context-cut": [["context-overflow:server", "server-error:server"], "OLLAMA_CONTEXT_LENGTH"],
  "q01-markup-only-rounds": [["marker-leak:unknown", "marker-leak:client?"], "<tool_call>"],
  "q06-wrapper-as-name": [["unknown-tool:unknown"], "wrap a call to find_note"],
  "q09-tools-refused": [["request-refused:server"], "conform doctor URL"],
};

let judged;
beforeAll(async () => {
  judged = (await results([FOLDER], { cwd: scratch() })).results;
});
afterAll(cleanUp);

const resultsOf = (name) => judged.filter((result) => result.case.startsWith(`${name}.har#`));

it.each(Object.entries(FAULTY))("names the fault in %s", (name, [expected, words]) => {
  const last = resultsOf(name).at(-1);
  expect(brief(last)).toEqual(expected);
  expect(`${last.findings[0].message} ${last.findings[0].next}`).toContain(words);
});

it.each(
  readdirSync(FOLDER)
    .map((file) => file.replace(".har", ""))
    .filter((name) => !FAULTY[name]),
)("finds nothing in %s", (name) => {
  expect(new Set(resultsOf(name).map((result) => [result.status, ...brief(result)].join()))).toEqual(
    new Set(["pass"]),
  );
});
