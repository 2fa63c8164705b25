// From a client's bytes to the server's: all that an adapter does not mean to change arrives as it was sent.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DIALECTS } from "../../src/apis/dialects.ts";
import { ADAPTERS } from "../../src/core/adapters.ts";
import { RequestAdapter } from "../../src/recorder/adapters/adapt.ts";
import { Planner } from "../../src/recorder/adapters/planner.ts";
import { RUNS } from "../fuzz/mutate.js";
import { firstReply, recipes, writeRequest } from "./rich-requests.js";

const SEEDED = { seed: 22, numRuns: Math.ceil(RUNS.numRuns / 2) };
const wire = (text) => ({ headers: {}, body: Buffer.from(text) });
const textOf = ({ body }) => Buffer.from(body).toString();

/** The recorder has seen the first reply of the conversation, and now gets the request that follows. */
async function planFor(adapters, api, recipe) {
  const { path } = DIALECTS[api];
  const planner = new Planner({ adapters, relax: ["maxLength"] }, {}, expect.unreachable);
  const opening = writeRequest(api, recipe, { untilFirstReply: true });
  planner.hearReply({ path, request: wire(opening.text) }, firstReply);
  const sent = writeRequest(api, recipe);
  return { sent, plan: await planner.plan(path, wire(sent.text)) };
}

const countIn = (text, fragment) => text.split(fragment).length - 1;

describe.each(Object.keys(DIALECTS))("on the %s API", (api) => {
  const forAll = (check) => fc.assert(fc.asyncProperty(recipes, check), SEEDED);

  it.each(ADAPTERS.filter((name) => name !== "merge-system"))("%s changes no other byte", (adapter) =>
    forAll(async (recipe) => {
      const { sent, plan } = await planFor([adapter], api, recipe);
      const wanted = writeRequest(api, recipe, { adapter }).text;
      // Ollama's API has only plain functions.
      const hasNoWork = adapter === "retry-empty" || (api === "ollama" && adapter === "flatten-tools");
      expect(wanted === sent.text).toBe(hasNoWork);
      expect(plan ? textOf(plan.request) : sent.text).toBe(wanted);
      if (adapter === "tools-before-format")
        expect(textOf(plan.followUp.request)).toBe(writeRequest(api, recipe, { withoutTools: true }).text);
    }),
  );

  it.each([
    ["merge-system", ["merge-system"]],
    ["all adapters together", ADAPTERS],
  ])("with %s, each text, medium, mark and number arrives once", (_, adapters) =>
    forAll(async (recipe) => {
      const { sent, plan } = await planFor(adapters, api, recipe);
      const got = textOf(plan.request);
      expect(sent.fragments.filter((fragment) => countIn(got, fragment) !== 1)).toEqual([]);
      expect(got.match(/Text \d+\./g)).toEqual(sent.text.match(/Text \d+\./g));
      const turns = JSON.parse(got)[DIALECTS[api].edits.turnsField];
      expect(turns.slice(1).filter(({ role }) => role === "system")).toEqual([]);
    }),
  );
});

describe("merge-system", () => {
  const merged = (api, messages) =>
    new RequestAdapter({ adapters: ["merge-system"] }).adapt(api, { messages }).request.messages;
  const text = (words, marks) => ({ type: "text", text: words, ...marks });
  const FOLDED = "\n\n<system-message>\nHurry.\n</system-message>";
  const IMAGE = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
  const MARK = { cache_control: { type: "ephemeral" } };

  it.each([
    ["an image", [IMAGE], [IMAGE, text(FOLDED)]],
    ["a text", [IMAGE, text("Look.")], [IMAGE, text(`Look.${FOLDED}`)]],
  ])("puts a late instruction after %s", (_, content, wanted) => {
    const messages = [
      { role: "user", content },
      { role: "system", content: "Hurry." },
    ];
    expect(merged("chat", messages)).toEqual([{ role: "user", content: wanted }]);
  });

  it.each([
    ["with", MARK],
    ["without", {}],
  ])("gives a result the same text %s a cache mark on the instruction", (_, marks) => {
    const result = { type: "tool_result", tool_use_id: "a", content: "Done." };
    const messages = [
      { role: "user", content: [result] },
      { role: "system", content: [text("Hurry.", marks)] },
    ];
    expect(merged("messages", messages)[0].content).toEqual([
      { ...result, content: `Done.${FOLDED}`, ...marks },
    ]);
  });
});
