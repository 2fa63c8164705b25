import { expect, it, onTestFinished, vi } from "vitest";
import { localRenderer } from "../../src/oracle/local-renderer.ts";

it("does not take the late wake-up of an earlier rendering for the end of this one", () => {
  const render = localRenderer("{% for _ in range(2000) %}{% endfor %}{{ word }}");
  const say = (word) => render({ messages: [], tools: [], addGenerationPrompt: true, variables: { word } });
  expect(say("one")).toEqual({ text: "one" });
  const wait = vi.spyOn(Atomics, "wait").mockReturnValueOnce("ok");
  onTestFinished(() => wait.mockRestore());
  expect([say("two"), say("three")]).toEqual([{ text: "two" }, { text: "three" }]);
});
