// Which stretches of a long prompt become tokens of a puppet.
import { expect, it } from "vitest";
import { ownPlan, PROMPT_BUDGET } from "../../src/puppet/plan.ts";
import { countTokens } from "../../src/puppet/token-count.ts";
import { Vocabulary } from "../../src/puppet/vocabulary.ts";

const vocabulary = { bos: "<s>", eos: "</s>", tokens: [] };
const SCRIPTED = { config: { template: "", serverArgs: [], vocabulary }, tokenizations: [] };
const INSTRUCTIONS = "Use the tools with care. ".repeat(200);
const promptOf = (...turns) => [INSTRUCTIONS, ...turns].join("</s>");
const turn = (number, length) => `Turn ${number} `.padEnd(length, "é");

it("gives the short turns of one conversation the same puppet, and another conversation another", () => {
  const first = ownPlan(SCRIPTED, promptOf(turn(1, 100)));
  expect(ownPlan(SCRIPTED, promptOf(turn(1, 100), turn(2, 200)))).toEqual(first);
  expect(ownPlan(SCRIPTED, `Other. ${promptOf(turn(1, 100))}`)).not.toEqual(first);
});

it.each([
  [1, 5000],
  [40, 100],
  [600, 100],
])("packs %i turns of %i characters until the prompt is cheap", (count, length) => {
  const prompt = promptOf(...Array.from({ length: count }, (_, number) => turn(number, length)));
  const packed = new Vocabulary(ownPlan(SCRIPTED, prompt).vocabulary);
  expect(countTokens(packed, prompt)).toBeLessThanOrEqual(PROMPT_BUDGET);
});
