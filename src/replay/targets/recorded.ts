import type { Target } from "../target.js";

/** Judges an exchange as it happened. */
export function recordedTarget(): Target {
  return {
    label: "recorded",
    covers: ({ recorded }) => recorded !== undefined,
    observe: async ({ recorded }) => recorded ?? { skipped: "It is a case, not a recorded exchange." },
  };
}
