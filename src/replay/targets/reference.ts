import { formatOf, readOutput, thinkingOpenOf } from "../../assert/trial.js";
import { findTemplate } from "../../cases/templates.js";
import type { Registry } from "../../formats/registry.js";
import type { Target } from "../target.js";

export const NO_OUTPUT = "It has no raw output. Only a live server can run it: --server URL.";

/** Runs our own parser on the case's raw output. */
export function referenceTarget(formats: Registry, templatesDir?: string): Target {
  return {
    label: "reference",
    covers: ({ recorded }) => recorded === undefined,
    async observe(subject) {
      const { output: raw, template: name } = subject;
      if (raw === undefined) return { skipped: NO_OUTPUT };
      const template =
        subject.format === undefined && name ? findTemplate(name, subject.file, templatesDir) : undefined;
      const format = formatOf(subject, formats, template);
      if (!format) return { skipped: "Its format is not named, and neither template nor output shows it." };
      const { reply } = readOutput(subject, format, raw, thinkingOpenOf(subject, format), subject.cutOff);
      return { author: "script", parser: "reference", template, attempts: [{ mode: "whole", reply, raw }] };
    },
  };
}
