import { describe, expect, it } from "vitest";
import { TemplateLines } from "../../src/diagnose/doctor/template-line.ts";
import { hidingTemplate } from "./hiding-template.js";

const parameters = { type: "object", properties: { description: { type: "string" } } };
const REQUEST = {
  messages: [{ role: "user", content: "Go." }],
  tools: [{ type: "function", function: { name: "file_bug", description: "Files it.", parameters } }],
};
const LOST = {
  rule: "prompt-mismatch",
  layer: "template",
  code: "parameter-missing",
  params: { name: "file_bug.description" },
  evidence: { quotes: [{ in: "request.tools[0]" }] },
};
const find = (template, finding = LOST) => new TemplateLines().find(template, finding, REQUEST);

describe("the line that loses a parameter", () => {
  it.each(["\n", "\r\n"])("is found, and mended as narrowly as can be, with %j", async (end) => {
    const template = hidingTemplate("key != 'description'").replaceAll("\n", end);
    expect(await find(template)).toEqual({
      number: 4,
      text: "{%- if key != 'description' -%}",
      mend: {
        condition: "(key != 'description') or value is mapping",
        template: template.replace("key != 'description'", "(key != 'description') or value is mapping"),
      },
    });
  });

  it("is not named where the change would alter another prompt too", async () => {
    expect(await find(hidingTemplate("key not in ['description', 'weather']"))).toBeUndefined();
  });

  it("is not named in a template that loses nothing", async () => {
    expect(await find(hidingTemplate("key"))).toBeUndefined();
  });
});

describe("the line that refuses a request", () => {
  const refused = { params: { kind: "template-refusal", text: "Jinja Exception: No birds, such as heron" } };
  const raising = (...texts) => texts.map((text) => `{{ raise_exception(${text}) }}`).join("\n");

  it("is the one whose words the server quotes", async () => {
    const template = raising('"No fish."', "'No birds, such as ' + name");
    expect(await find(template, { ...refused, evidence: {} })).toMatchObject({ number: 2 });
  });

  it("is not guessed among two with the same words", async () => {
    expect(await find(raising("'No birds'", "'No birds'"), { ...refused, evidence: {} })).toBeUndefined();
  });
});
