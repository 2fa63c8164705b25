import { expect, it } from "vitest";
import { listAbilities } from "../../src/diagnose/doctor/abilities.ts";

const OPENING = "Tools and instructions. ".repeat(50);

/** `failing` are the names of requests. Their fault is of this rule. */
function attempt({ failing = [], rule = "reply-mismatch", laterPrompt = OPENING, ...rest } = {}) {
  const tested = ["first-request", "tool-loop", "read-call", "edit-call"].map((name) => ({
    test: { data: { id: `pi/${name}` } },
    result: {
      status: failing.includes(name) ? "fail" : "pass",
      attempts: [{ reply: {} }],
      detail: { prompt: name === "tool-loop" ? `${laterPrompt}More.` : OPENING },
    },
  }));
  const failed = tested.filter(({ result }) => result.status === "fail");
  return { setUp: {}, tested, faults: failed.map(({ test }) => ({ test, finding: { rule } })), ...rest };
}

const EDIT_FAILS = { failing: ["edit-call"] };
const TOO_SMALL = { failing: ["first-request"], rule: "context-overflow" };

it.each([
  ["nothing", {}, {}, {}],
  ["an edit that is cured", EDIT_FAILS, {}, { edits: "fixable" }],
  ["an edit that is not", EDIT_FAILS, EDIT_FAILS, { edits: "broken" }],
  ["a small context", TOO_SMALL, {}, { context: "fixable" }],
  ["a small context whose cure has a condition", TOO_SMALL, { mayLackRoom: true }, { context: "broken" }],
  ["an unknown context", { mayLackRoom: true }, { mayLackRoom: true }, { context: "unchecked" }],
  ["a prompt that changes", { laterPrompt: "New." }, { laterPrompt: "New." }, { cache: "limited" }],
])("holds against an agent only what fails: %s", (_, before, after, states) => {
  const others = listAbilities(attempt(before), attempt(after)).filter(({ state }) => state !== "works");
  expect(Object.fromEntries(others.map(({ name, state }) => [name, state]))).toEqual({
    "parallel-calls": "unchecked",
    ...states,
  });
});
