// What a correct server would make of a case. A case that is rewritten must not become less valid.

import { Judge } from "../../assert/judge.js";
import { buildRuleContext } from "../../assert/rule-context.js";
import { FIELDS } from "../../core/expectation.js";
import type { Observed } from "../../core/observation.js";
import type { Reading } from "../../core/reading.js";
import { fingerprintOf } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { llamaCppTraits } from "../../engines/llama-cpp/traits.js";
import type { Format } from "../../formats/format.js";
import type { Registry } from "../../formats/registry.js";

export interface Opinion {
  format?: Format;
  thinkingOpen: boolean;
  reading?: Reading;
  /** That reading is what the case expects. */
  bearsOutExpect: boolean;
  /** All that is wrong with the case itself, or on which correct servers may differ: for each, a key and its words. */
  doubts: Map<string, string>;
}

export function secondOpinion(subject: Subject, formats: Registry, template?: string): Opinion {
  const attempt = { mode: "whole", reply: null, raw: subject.output };
  const observed: Observed = {
    author: "script",
    parser: "plug-in",
    engine: llamaCppTraits,
    attempts: [attempt],
    serverArgs: subject.serverArgs,
    template,
  };
  const {
    format,
    thinkingOpen,
    reading,
    reference = {},
  } = buildRuleContext(subject, observed, attempt, formats);
  const flawless = { ...observed, attempts: [{ ...attempt, reply: reading?.reply ?? null }] };
  const { findings } = new Judge(formats).judge(subject, "reference", flawless);
  const remarks = [...(reading?.malformations ?? []), ...(reading?.ambiguities ?? [])];
  const open = FIELDS.filter((field) => !(field in reference));
  return {
    format,
    thinkingOpen,
    reading,
    bearsOutExpect:
      reading !== undefined &&
      !findings.some(({ rule, severity }) => rule === "expectation" && severity === "error"),
    doubts: new Map([
      ...[...open, ...remarks.map(({ message }) => message)].map((text) => [text, text] as const),
      ...findings.map((finding) => [fingerprintOf(finding), finding.message] as const),
    ]),
  };
}
