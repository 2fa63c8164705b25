// What a correct server would make of a case. A case that is rewritten must not become less valid.

import { Judge } from "../../assert/judge.js";
import { buildRuleContext } from "../../assert/rule-context.js";
import { FIELDS } from "../../core/expectation.js";
import type { Observed } from "../../core/observation.js";
import { fingerprintOf } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { DEFAULT_ENGINE } from "../../engines/registry.js";
import type { Registry } from "../../formats/registry.js";
import type { Opinion } from "../../replay/opinion.js";

export function secondOpinion(subject: Subject, formats: Registry, template?: string): Opinion {
  const attempt = { mode: "whole", reply: null, raw: subject.output };
  const observed: Observed = {
    author: "script",
    parser: "plug-in",
    engine: DEFAULT_ENGINE.traits,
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
