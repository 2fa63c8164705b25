// Traffic that is modelled on public bug reports. It is model-written and model-labelled.
// A recording has our own chat template or none, and filler stands in its prompts for a publisher's sentences.
import { afterAll, describe, expect, it } from "vitest";
import { cleanUp, inRepo } from "../support/cli.js";
import { libraryResults } from "../support/library.js";

afterAll(cleanUp);

describe("the first fault in", () => {
  it.each([
    ["n03-forced-repeat.jsonl", "repeated-call", "unknown", /5 times/],
    ["n04-reasoning-gains-newline.jsonl", "cache-lost", "template", /712 tokens/],
    ["n08-kimi-id-rewritten.har", "call-id-altered", "client", /functions_run_shell_0/],
    ["n08-kimi-id-rewritten.jsonl", "call-id-altered", "client", /functions_run_shell_0/],
    ["n09-json-schema-ignored.jsonl", "response-format-ignored", "server", /not JSON/],
    ["n10-response-format-with-tools.har", "response-format-ignored", "server", /tools and response_format/],
    ["n10-response-format-with-tools.jsonl", "schema-unsupported", "server", /together with response_format/],
    ["n11-clock-in-system-prompt.jsonl", "cache-lost", "client", /08:15:11Z.*08:15:18Z/],
    ["n12-context-cut-500.har", "context-overflow", "server", /no user message/],
    ["n13-empty-arguments.har", "arguments-schema", "unknown", /preserve_thinking/],
    ["n14-effort-refused.har", "server-error", "unknown", /output_config\.effort/],
    ["n21-context-cut-silent.har", "context-overflow", "server", /2050 tokens/],
    ["r37-items-property.har", "stream-error", "unknown", /property items of fill_basket/],
    ["r44-large-maxlength.jsonl", "schema-unsupported", "server", /is "maxLength":2000 in file_review\./],
    ["r50-responses-dialect.jsonl", "request-refused", "server", /tools\[1\], of the type web_search/],
  ])("%s is %s", async (name, rule, layer, words) => {
    const { results } = await libraryResults([inRepo("test/reference/reports", name)]);
    const first = results
      .flatMap(({ findings }) => findings)
      .find((each) => each.rule !== "endpoint-dialect");
    expect(first).toMatchObject({ rule, layer });
    expect(`${first.message} ${first.next}`).toMatch(words);
  });
});
