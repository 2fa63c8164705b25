import { expect, it } from "vitest";
import { isRoutine, withoutNumbers } from "../../src/engines/llama-cpp/log/routine.ts";

it.each([
  ["srv   prompt_save:  - saving prompt with length 341, total state size = 0.087 MiB", true],
  ["srv  get_availabl: prompt cache update took 0.34 ms", true],
  ["slot update_slots: id  1 | task 16 | n_past was set to 340", true],
  ["srv          load: failed to restore state with size 91200", false],
  ["slot update_slots: id  0 | task 3 | failed to restore context checkpoint (pos_min = 0)", false],
  ["slot update_slots: id  0 | task 3 | forcing full prompt re-processing due to lack of cache data", false],
])("%s is routine: %s", (line, routine) => {
  expect(isRoutine(line)).toBe(routine);
});

it("one warning about two tasks has one wording, and another warning has another", () => {
  const [first, second, other] = [
    "slot update_slots: id  0 | task 3 | slot context shift, n_keep = 1",
    "slot update_slots: id 11 | task 907 | slot context shift, n_keep = 25",
    "slot update_slots: id  0 | task 3 | empty prompt",
  ].map(withoutNumbers);
  expect(second).toBe(first);
  expect(other).not.toBe(first);
});
