import { expect, it } from "vitest";
import { chooseContextSize } from "../../src/diagnose/doctor/context-size.ts";
import { judgeRoom, withDemand } from "../../src/replay/room-to-work.ts";

const judge = (client, limit) => withDemand(judgeRoom({ least: 9000, most: 9000 }, limit), client, limit);

it.for([4096, 32_768])("gives Hermes Agent what it demands in place of a context of %i", (size) => {
  const { fault } = judge("hermes", { size });
  expect(fault.message).toContain("at least 64,000 tokens");
  expect(chooseContextSize(fault)).toBe(65_536);
});

it("finds no fault where the demand is met, or the agent makes none", () => {
  expect(judge("hermes", { size: 64_000 })).toEqual({});
  expect(judge("cline", { size: 32_768 })).toEqual({});
});

it("makes the demand a condition where the context is not known", () => {
  expect(judge("hermes", {})).toEqual({ condition: expect.objectContaining({ tokens: 64_000 }) });
});
