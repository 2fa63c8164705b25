// The puppet answers on the two ends of a long history. What lies between them must still be checked.
import { afterAll, expect, it } from "vitest";
import { run } from "../../dist/index.js";
import { TRANSLATORS } from "../apis/translate.js";
import { brief, cleanUp, scratch } from "../support/cli.js";
import { longHistory } from "../support/long-history.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

const IN_THE_MIDDLE = "'result 50 ' in (message.content or '')";
const EACH_MESSAGE = "{%- for message in messages -%}";
const TEMPLATES = {
  "right.jinja": TEST_TEMPLATE,
  "drops.jinja": TEST_TEMPLATE.replace(
    "(message.content or '')",
    `('' if ${IN_THE_MIDDLE} else message.content or '')`,
  ),
  "refuses.jinja": TEST_TEMPLATE.replace(
    EACH_MESSAGE,
    `${EACH_MESSAGE}{%- if ${IN_THE_MIDDLE} -%}{{- raise_exception('Not this one.') -}}{%- endif -%}`,
  ),
};

describeWith([build(9222)], "a long history", () => {
  it.for(Object.keys(TRANSLATORS))("is judged in full on the %s API", async (api) => {
    const caseOf = (template, text) => {
      const data = longHistory(110, text);
      return { ...data, api, template, request: TRANSLATORS[api](data.request) };
    };
    const folder = scratch({
      ...TEMPLATES,
      "1.json": caseOf("right.jinja"),
      "2.json": caseOf("right.jinja", "  indented"),
      "3.json": caseOf("drops.jinja"),
      "4.json": caseOf("refuses.jinja"),
    });
    const { results } = await run({ paths: [folder], llamaServer: [build(9222).path], stream: false });
    expect(results.map((result) => brief(result)[0])).toEqual([
      undefined,
      "arguments-altered:server",
      "prompt-mismatch:template?",
      "server-error:template",
    ]);
    expect(results[0].detail.prompt).toContain("Line 4 of result 50 is fine.");
    expect(results[2].findings.map(({ message }) => message)).toEqual([
      "The prompt lacks the result for call50.",
    ]);
  });
});
