import { expect, it, onTestFinished, vi } from "vitest";
import { Backoff } from "../../src/replay/targets/backoff.ts";
import { replaceSleep } from "../support/clock.js";

it("sends no request to a busy server before its Retry-After", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  replaceSleep((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
  const busy = { response: { status: 429, headers: { "retry-after": "2" } } };
  const fine = { response: { status: 200, headers: {} } };
  const request = vi.fn().mockResolvedValueOnce(busy).mockResolvedValue(fine);
  const server = new Backoff(new AbortController().signal);
  const refused = server.send(request);
  await vi.advanceTimersByTimeAsync(1000);
  const later = server.send(request);
  await vi.advanceTimersByTimeAsync(999);
  expect(request).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(1);
  expect(request).toHaveBeenCalledTimes(3);
  expect([await refused, await later]).toEqual([fine, fine]);
});
