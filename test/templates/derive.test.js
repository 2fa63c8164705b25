import { describe, expect, it } from "vitest";
import { declaredTools } from "../../src/core/request.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { declaredFormat, formatDeclaration } from "../../src/formats/declared-format.ts";
import { parseOutput } from "../../src/formats/parser.ts";
import { formatOfResponseTemplate } from "../../src/formats/response-template.ts";
import { replyCalling, verdict } from "../assert/verdict.js";
import { TRAIN, toolsNamed } from "../corpus/tools.js";
import { HERMES_LIKE, inventedTemplate, SHAPES, TAGGED, TAGGED_CALL } from "./invented.js";

const tools = declaredTools({ tools: toolsNamed(["next_train", "set_oven"]) });
const formatOf = (template, formats = builtinFormats) => formats.recognise({ template });
const callsIn = (format, output) =>
  parseOutput(format, output, { tools }).reply.calls.map((call) => [call.name, JSON.parse(call.arguments)]);

const TWO_CALLS = [
  ["next_train", { station: "7" }],
  ["set_oven", { celsius: 7 }],
];

describe("a format that is derived from a template", () => {
  it.each([
    [
      "JSON in markers",
      '<deed>{"tool":"next_train","with":{"station":"7"}}</deed>\n<deed>{"tool":"set_oven","with":{"celsius":7}}</deed>',
    ],
    [
      "tagged arguments",
      "<deeds><deed=next_train><slot=station>7</slot></deed>\n<deed=set_oven><slot=celsius>7</slot></deed></deeds>",
    ],
    [
      "a name and then JSON",
      '<|deed|>next_train<|with|>{"station":"7"}<|so|><|deed|>set_oven<|with|> {"celsius":7}<|so|>',
    ],
    ["Python calls", "<|deeds|>[next_train(station='7'),set_oven(celsius=7)]<|so|>"],
  ])("reads %s, whole and a character at a time", (shape, calls) => {
    const format = formatOf(inventedTemplate({ ...SHAPES[shape], thinking: "optional" }));
    const output = `<muse>Both.</muse>One moment.${calls}`;
    const whole = parseOutput(format, output, { tools });
    expect(format).toMatchObject({ derived: true, endTokens: ["<|done|>"] });
    expect(whole).toMatchObject({ reply: { reasoning: "Both.", content: "One moment." }, malformations: [] });
    expect(callsIn(format, output)).toEqual(TWO_CALLS);
    expect(parseOutput(format, [...output], { tools })).toEqual(whole);
    expect(whole.spans.filter(({ type }) => type === "name")).toHaveLength(2);
  });

  it("is not made where a built-in format reads the template back", () => {
    expect(formatOf(HERMES_LIKE).id).toBe("hermes");
  });

  it("takes the place of a built-in format whose opener the template only shares", () => {
    const call =
      "<tool_call>{{ call.function.name }}<|with|>{{ call.function.arguments | tojson }}</tool_call>";
    expect(formatOf(inventedTemplate({ call })).derived).toBe(true);
  });

  it("is not made of a syntax that has none of the shapes", () => {
    const call =
      "<tool_call>{{ call.function.name }}{% for key, value in call.function.arguments | items %} --{{ key }} {{ value }}{% endfor %}";
    const template = inventedTemplate({ call });
    expect(formatOf(template)).toBeUndefined();
    const raw = "<tool_call>next_train --station Leiden";
    expect(verdict({ raw, ...replyCalling(TRAIN) }, { observed: { template } })).toEqual(["pass"]);
  });
});

it("does not let a declared format that shares an opener switch Hermes off", () => {
  const parameter = { open: "<k ", afterKey: ">", close: "</k>" };
  const calls = { syntax: "tags", open: "<tool_call>", afterName: "<go>", close: "</tool_call>", parameter };
  const formats = builtinFormats.with([declaredFormat(formatDeclaration.parse({ id: "mine", calls }))]);
  const call =
    "<tool_call>{{ call.function.name }}<go>{% for key, value in call.function.arguments | items %}<k {{ key }}>{{ value }}</k>{% endfor %}</tool_call>";
  expect([HERMES_LIKE, inventedTemplate({ call })].map((template) => formatOf(template, formats).id)).toEqual(
    ["hermes", "mine"],
  );
});

describe("blame under a derived format", () => {
  const observed = { template: TAGGED };
  const spacedOut = TAGGED_CALL.replace("<slot", "\n  <slot");

  it("passes a call that the server read, however it is spaced", () => {
    for (const raw of [TAGGED_CALL, spacedOut])
      expect(verdict({ raw, ...replyCalling(TRAIN) }, { observed })).toEqual(["pass"]);
  });

  it("is the server's for output that the template writes in just that way, and otherwise unknown", () => {
    expect(verdict({ raw: TAGGED_CALL, content: TAGGED_CALL }, { observed })).toEqual([
      "fail",
      "call-in-content:server",
    ]);
    expect(verdict({ raw: spacedOut, content: spacedOut }, { observed })).toEqual([
      "fail",
      "call-in-content:unknown",
    ]);
  });

  it("only warns where our reading is the only evidence", () => {
    const altered = replyCalling({ ...TRAIN, arguments: { station: "Leide" } });
    expect(verdict({ raw: TAGGED_CALL, ...altered }, { observed })).toEqual([
      "fail",
      "arguments-altered:server",
    ]);
    expect(verdict({ raw: spacedOut, ...altered }, { observed })).toEqual([
      "pass",
      "arguments-altered:unknown?",
    ]);
  });
});

describe("a publisher's response_template", () => {
  const declaring = (tool_calls) =>
    formatOfResponseTemplate({
      fields: {
        tool_calls,
        thinking: { open: "<muse>", close: "</muse>" },
        content: { close: ["<|done|>"] },
      },
    });

  it.each([
    [
      { open: "<deed>", close: "</deed>", repeats: true, content: "json" },
      '<deed>{"name":"next_train","arguments":{"station":"7"}}</deed><deed>{"name":"set_oven","arguments":{"celsius":7}}</deed>',
    ],
    [
      { open: "[DEEDS]", content: "json" },
      '[DEEDS][{"name":"next_train","arguments":{"station":"7"}},{"name":"set_oven","arguments":{"celsius":7}}]',
    ],
    [
      { open_pattern: String.raw`<\|deed\|>(?P<name>[\w.-]+)<\|with\|>`, close: "<|so|>", content: "json" },
      '<|deed|>next_train<|with|>{"station":"7"}<|so|><|deed|>set_oven<|with|>{"celsius":7}<|so|>',
    ],
    [
      {
        open_pattern: String.raw`<act>\s*<deed\b[^>]*?\bid="(?P<name>[^"]+)">`,
        close: "</act>",
        content: "xml-inline",
        content_args: { tag_pattern: String.raw`<slot=(?P<key>\w+)>\s*(?P<value>.*?)\s*</slot>` },
      },
      '<act>\n<deed id="next_train"><slot=station>\n7\n</slot></deed></act><act><deed id="set_oven"><slot=celsius>\n7\n</slot></deed></act>',
    ],
  ])("gives a format: %#", (field, output) => {
    const format = declaring(field);
    expect(format).toMatchObject({ derived: true, thinking: { open: "<muse>" }, endTokens: ["<|done|>"] });
    expect(callsIn(format, output)).toEqual(TWO_CALLS);
  });

  it("gives none where a pattern is more than fixed text with holes", () => {
    expect(declaring({ open_pattern: "(a+)+<(?:x|y)>", content: "json" })).toBeUndefined();
    expect(declaring({ open: "<deed>", content: "kv-lines" })).toBeUndefined();
  });
});

it("finds the end of a turn behind markers that only close its elements", () => {
  const template = HERMES_LIKE.replaceAll("<|done|>", "<|shut|>text<|shut|>message<|done|>");
  expect(builtinFormats.readTemplate(template).probed.endings).toEqual(["<|done|>"]);
});
