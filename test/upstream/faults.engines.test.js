import { afterAll, expect, it } from "vitest";
import { brief, cleanUp, inRepo } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { on } from "./support.js";

afterAll(cleanUp);

const FAULTS = {
  8224: {
    "cut-off-stream": "stream-error:server",
    "history-encoded-twice-deepseek": "prompt-mismatch:unknown?",
    "history-encoded-twice-harmony": "prompt-mismatch:unknown?",
    "jinja-string-times": "server-error:unknown",
    "jinja-upper-on-list": "server-error:unknown",
    "last-line-break-lost": "arguments-altered:server",
    "name-with-punctuation": "call-in-content:server",
    "spelt-out-marker": "stream-differs:server",
    "string-becomes-number": "arguments-schema:server",
  },
  9222: {
    "brace-in-answer": "server-error:server",
    "bracket-in-answer": "server-error:server",
    "call-in-unclosed-think": "call-in-reasoning:server",
    "end-token-fails-call": "server-error:server",
    "end-token-in-answer": "marker-leak:server",
    "granite-call-in-content": "call-in-content:server",
    "granite-response-wrapper": "expectation:server",
    "leading-space-lost": "arguments-altered:server",
    "python-tag-in-content": "marker-leak:server",
    "second-call-aborts": "server-error:server",
    "text-before-call-aborts": "server-error:server",
    "tool-result-refused": "server-error:server",
  },
};

for (const [number, faults] of Object.entries(FAULTS))
  describeWith([build(number), templates], `the known faults of build ${number}`, () => {
    it("show on it", async () => {
      const files = Object.keys(faults).map((name) => inRepo("cases/faults", `${name}.yaml`));
      const run = await libraryResults([...files, ...on(number), "--templates", templates.path]);
      expect(Object.fromEntries(run.results.map((result) => [result.case, brief(result)]))).toEqual(
        Object.fromEntries(
          Object.entries(faults).map(([name, finding]) => [
            `faults/${name}`,
            expect.arrayContaining([finding]),
          ]),
        ),
      );
    });
  });
