// What the targets that parse a case's output by themselves have in common.

import { untilStopString } from "../../core/request.js";
import type { Subject } from "../../core/subject.js";
import type { Format } from "../../formats/format.js";
import type { Registry } from "../../formats/registry.js";
import { recogniseFormat, startsInThinking } from "../../formats/subject-reading.js";
import { findTemplate } from "../../templates/files.js";

/** Small enough to cut through every marker, and odd, so that the cuts fall in varying places. */
export const CHUNK_CHARACTERS = 3;

export interface Script {
  raw: string;
  /** The stop string of the request at which `raw` ends. */
  stopString?: string;
  format: Format;
  thinkingOpen: boolean;
  /** Only where it was needed to tell the format, or is what the format was derived from. */
  template?: string;
}

export const noOutput = ({ recorded }: Subject): { skipped: string } => ({
  skipped:
    recorded?.note ??
    "It has no raw output. A live server can run it: --server URL. With a template, --llama-server judges its request.",
});

export function loadScript(
  subject: Subject,
  formats: Registry,
  templatesDir?: string,
  ownTemplate?: string,
): Script | { skipped: string } {
  const { output, request, template: name } = subject;
  if (output === undefined) return noOutput(subject);
  const { text: raw, stopString } = untilStopString(output, request);
  const needsTemplate = subject.format === undefined || subject.formatDeclaration !== undefined;
  const template =
    ownTemplate ?? (needsTemplate && name ? findTemplate(name, subject.file, templatesDir) : undefined);
  const format = recogniseFormat(subject, formats, template);
  if (!format) return { skipped: "Its format is not named, and neither template nor output shows it." };
  return { raw, stopString, format, thinkingOpen: startsInThinking(subject, format), template };
}
