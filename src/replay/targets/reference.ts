import type { Observed } from "../../core/observation.js";
import type { Subject } from "../../core/subject.js";
import { genericTraits } from "../../engines/generic.js";
import type { Registry } from "../../formats/registry.js";
import { readOutput } from "../../formats/subject-reading.js";
import { splitIntoChunks } from "../../util/text.js";
import type { Target } from "../target.js";
import { CHUNK_CHARACTERS, loadScript, type Script } from "./scripted.js";

export function readByReference(subject: Subject, script: Script, modes: ("whole" | "chunked")[]): Observed {
  const { raw, stopString, format, thinkingOpen, template } = script;
  const attempts = modes.map((mode) => {
    const input = mode === "whole" ? raw : splitIntoChunks(raw, CHUNK_CHARACTERS);
    const { reply } = readOutput(subject, format, input, thinkingOpen, subject.cutOff);
    return { mode, reply, raw, stopString };
  });
  return { author: "script", parser: "reference", engine: genericTraits, template, attempts };
}

/** Runs our own parser on the case's raw output. */
export function referenceTarget(formats: Registry, templatesDir?: string): Target {
  return {
    label: "reference",
    covers: ({ recorded }) => recorded === undefined,
    async observe(subject) {
      const script = loadScript(subject, formats, templatesDir);
      return "skipped" in script ? script : readByReference(subject, script, ["whole"]);
    },
  };
}
