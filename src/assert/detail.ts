import type { Detail } from "../model/detail.js";
import type { Subject } from "../model/subject.js";
import type { Trial } from "./trial.js";

export function detailOf({ api, request, native }: Subject, trials: readonly Trial[]): Detail {
  return {
    api,
    request,
    native,
    prompt: trials[0]?.attempt.prompt,
    readings: trials.map(({ attempt, reading }, index) => {
      if (index === 0) return { calls: reading?.reply.calls };
      return attempt.raw === trials[0]?.attempt.raw
        ? null
        : { spans: reading?.spans, calls: reading?.reply.calls };
    }),
    streams: trials.map(({ attempt }) => attempt.steps ?? null),
  };
}
