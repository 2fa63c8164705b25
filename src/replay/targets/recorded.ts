import type { Target } from "../target.js";

export const RECORDED_LABEL = "recorded";

/** Judges an exchange as it happened. */
export function recordedTarget(): Target {
  return {
    label: RECORDED_LABEL,
    covers: ({ recorded }) => recorded !== undefined,
    observe: async ({ recorded }) => recorded ?? { skipped: "It is a case, not a recorded exchange." },
  };
}
