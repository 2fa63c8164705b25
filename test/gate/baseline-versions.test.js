// Faults that have different names have different fingerprints, and older baselines accept what they did.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { genericTraits } from "../../src/engines/generic.ts";
import { Baseline } from "../../src/replay/baseline.ts";
import { judged, replyCalling } from "../assert/verdict.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, inRepo, scratch } from "../support/cli.js";

afterAll(cleanUp);

/** The result of the samples' failing case, where the server gives this text for the one that the model wrote. */
function giving(text, observed) {
  const { version, ...fields } = noteCase("  row\n");
  const result = judged(replyCalling({ name: "post_note", arguments: { text } }), { ...fields, observed });
  return { ...result, case: "cases/indented", target: "server" };
}

const [SPACE_LOST, BREAK_LOST, TWO_SPACES_LOST, GARBLED] = [" row\n", "  row", "row\n", "  raw\n"];
const TEXTS = [SPACE_LOST, BREAK_LOST, TWO_SPACES_LOST, GARBLED];

const sample = (version) => Baseline.load(inRepo(`test/samples/baseline-v${version}.json`));
const reopened = (baseline) => Baseline.load(join(scratch({ "b.json": baseline.updatedText() }), "b.json"));
const accepted = (baseline, observed) =>
  TEXTS.filter((text) => baseline.compare(giving(text, observed)).baseline === "known");

function writtenFor(text, observed, baseline = new Baseline()) {
  baseline.compare(giving(text, observed));
  return reopened(baseline);
}

it.each(TEXTS)("a baseline that was written for %j accepts that fault and no other", (text) => {
  expect(accepted(writtenFor(text))).toEqual([text]);
});

it("tells the two ends of a string apart on a server whose faults have no names", () => {
  const observed = { engine: genericTraits };
  expect(accepted(writtenFor(BREAK_LOST, observed), observed)).toEqual([BREAK_LOST]);
});

it.each([1, 2])("version %i accepts what it did, until a run updates its line", (version) => {
  expect(accepted(sample(version))).toEqual(TEXTS);
  expect(accepted(reopened(sample(version)))).toEqual(TEXTS);
  expect(accepted(writtenFor(BREAK_LOST, undefined, sample(version)))).toEqual([BREAK_LOST]);
});

it("version 2 does not come to accept a fault of another kind", () => {
  expect(sample(2).compare(giving("")).baseline).toBe("new");
});

it("version 3 accepts its own fault alone, and is written back as it was", () => {
  expect(accepted(sample(3))).toEqual([SPACE_LOST]);
  expect(sample(3).updatedText()).toBe(readFileSync(inRepo("test/samples/baseline-v3.json"), "utf8"));
});
