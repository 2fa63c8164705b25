import { expect, it } from "vitest";
import { isBacklogFull, UnjudgedLines } from "../../src/cli/judge-limits.ts";

const exchange = (more) => ({ number: 7, request: { body: Buffer.from("{}") }, ...more });

it("tells of every repair and each new change in an exchange that is passed over, and of nothing else", () => {
  const lines = new UnjudgedLines(false);
  const changes = [{ adapter: "merge-system", message: "Joined." }];
  const repair = { fault: "marker-leak", calls: [] };
  const told = [{}, { changes }, { changes }, { repair }, { repair }].map((more) =>
    lines.describe(exchange(more)),
  );
  const repaired = expect.stringMatching(/^#7 was not judged\.\n.*without its leaked markers/);
  expect(told).toEqual(["", expect.stringMatching(/merge-system.*Joined/), "", repaired, repaired]);
});

it.each([
  [63, 1000, false],
  [64, 1000, true],
  [5, 24 * 2 ** 20, false],
  [6, 24 * 2 ** 20, true],
])("takes a backlog of %i requests of %i bytes for full: %s", (count, size, isFull) => {
  expect(isBacklogFull(Array(count).fill(size))).toBe(isFull);
});
