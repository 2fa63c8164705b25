import { expect, it } from "vitest";
import { genericTraits } from "../../src/engines/generic.ts";
import { noteCase } from "../support/cases.js";
import { judged, replyCalling } from "./verdict.js";

/** The known faults that are named when the model writes one text and the server gives another. */
function namesFor(written, given, observed) {
  const { version, ...fields } = noteCase(written);
  const reply = replyCalling({ name: "post_note", arguments: { text: given } });
  const { status, findings } = judged(reply, { ...fields, observed });
  const names = findings.flatMap(({ remedies = [] }) =>
    remedies.flatMap(({ params }) => params?.known_as ?? []),
  );
  return [status, ...names];
}

it("names a known fault by what it does to the value", () => {
  expect(namesFor("  row", " row")).toEqual(["fail", "leading-space-lost"]);
  expect(namesFor("row\n", "row")).toEqual(["fail", "last-line-break-lost"]);
});

it("gives no name to another damage of the same kind, to a sound reply, or on another engine", () => {
  expect(namesFor("  row", "  raw")).toEqual(["fail"]);
  expect(namesFor("  row", "  row")).toEqual(["pass"]);
  expect(namesFor("  row", " row", { engine: genericTraits })).toEqual(["fail"]);
});
