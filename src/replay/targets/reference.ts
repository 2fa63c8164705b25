import { genericTraits } from "../../engines/generic.js";
import type { Registry } from "../../formats/registry.js";
import { readOutput } from "../../formats/subject-reading.js";
import type { Target } from "../target.js";
import { loadScript } from "./scripted.js";

/** Runs our own parser on the case's raw output. */
export function referenceTarget(formats: Registry, templatesDir?: string): Target {
  return {
    label: "reference",
    covers: ({ recorded }) => recorded === undefined,
    async observe(subject) {
      const script = loadScript(subject, formats, templatesDir);
      if ("skipped" in script) return script;
      const { raw, stopString, format, thinkingOpen, template } = script;
      const { reply } = readOutput(subject, format, raw, thinkingOpen, subject.cutOff);
      return {
        author: "script",
        parser: "reference",
        engine: genericTraits,
        template,
        attempts: [{ mode: "whole", reply, raw, stopString }],
      };
    },
  };
}
