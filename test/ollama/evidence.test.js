import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { classifyError } from "../../src/engines/ollama/errors.ts";
import { readListedOutput } from "../../src/engines/ollama/evidence/listed-output.ts";
import { restoreCharacters } from "../../src/engines/ollama/evidence/split-characters.ts";
import { TraceLog } from "../../src/engines/ollama/evidence/trace-log.ts";
import { asBrokenBytes } from "../../src/engines/ollama/logprobs.ts";
import { PARSERS } from "../../src/engines/ollama/parsers.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";

const saying = (content) => ({ content, reasoning: "", calls: [], finishReason: "stop" });

it("names only known formats for Ollama's parsers", () => {
  expect(builtinFormats.formats.map(({ id }) => id)).toEqual(expect.arrayContaining(Object.keys(PARSERS)));
});

it.each([
  [500, "XML syntax error on line 6: unexpected EOF", "output-parse"],
  [
    500,
    'error parsing tool call: raw=\'{"text":"context length\', err=unexpected end of JSON input',
    "output-parse",
  ],
  [500, "unexpected end of JSON input", "output-parse"],
  [400, "unexpected end of JSON input", "unreadable-request"],
  [400, "registry.ollama.ai/library/small:latest does not support tools", "tools-disabled"],
  [
    400,
    "the prompt is longer than the context length currently available to the model; shorten the prompt",
    "context-size",
  ],
  [404, "model 'small' not found", "set-up"],
])("classifies HTTP %i, %s", (status, message, kind) => {
  expect(classifyError({ kind: "status", status, message }).kind).toBe(kind);
});

describe("characters that are listed in broken bytes", () => {
  it("are restored from the reply", () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab é→🌱語"), maxLength: 60 });
    fc.assert(
      fc.property(text, (said) => {
        expect(restoreCharacters(`<a>${asBrokenBytes(said)}</a>`, saying(said))).toBe(`<a>${said}</a>`);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("are not guessed where the reply lacks them", () => {
    expect(restoreCharacters(asBrokenBytes("a🌱"), saying("aé"))).toBeUndefined();
  });
});

describe("a list of tokens", () => {
  function read(tokens, count, message, hasParser) {
    const logprobs = tokens.map((token) => ({ token }));
    const body = Buffer.from(JSON.stringify({ message, logprobs, done: true, eval_count: count }));
    const response = { status: 200, headers: {}, body, chunks: [] };
    return readListedOutput("ollama", { response, ending: "complete" }, hasParser).raw?.text;
  }

  it("counts only if it lacks no more than the end token", () => {
    expect([3, 4].map((count) => read(["a", "b"], count, { content: "ab" }))).toEqual(["ab", undefined]);
  });

  it("may join the tokens of a character, unless a template's thinking tags could be what is missing", () => {
    const thought = { content: "", thinking: "🌱" };
    expect([
      read(["🌱"], 5, { content: "🌱" }),
      read(["🌱"], 5, thought, true),
      read(["🌱"], 5, thought),
    ]).toEqual(["🌱", "🌱", undefined]);
  });
});

it("reads a model's run from the log, and gives none where two began", () => {
  const log = new TraceLog(() => {});
  const write = (second, level, rest) =>
    log.read(`time=1970-01-01T00:00:0${second}.000Z level=${level} source=a.go:1 ${rest}`);
  write(1, "DEBUG", 'msg="llama-server completion request" media=0');
  write(1, "TRACE", 'msg="builtin parser input" parser=glm-4.7 content="a \\"b\\"\\n\\u200b"');
  write(1, "TRACE", 'msg="builtin parser input" parser=glm-4.7 content=c');
  write(1, "TRACE", 'msg="builtin parser output" parser=glm-4.7 content="" toolCalls=[] done=true');
  write(3, "DEBUG", 'msg="completion request" images=0');
  expect(log.onlyOneBetween(0, 2000)).toMatchObject({ output: 'a "b"\n\u200bc', done: true });
  expect(log.onlyOneBetween(0, 4000)).toBeUndefined();
});
