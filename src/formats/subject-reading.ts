// Which format a subject's output is in, and how the reference parser reads it.
import type { Reading } from "../core/reading.js";
import { declaredTools } from "../core/request.js";
import type { Subject } from "../core/subject.js";
import type { Format } from "./format.js";
import { parseOutput } from "./parser.js";
import type { Registry } from "./registry.js";
import { outputClosesThinking } from "./thinking.js";

export function recogniseFormat(
  subject: Subject,
  formats: Registry,
  template?: string,
  prompt?: string,
): Format | undefined {
  return formats.recognise({
    declaration: subject.formatDeclaration,
    format: subject.format,
    templateFile: subject.template,
    output: subject.output,
    template,
    prompt,
  });
}

/** Whether the subject's own output began inside a think block. */
export function startsInThinking(subject: Subject, format: Format): boolean {
  return subject.thinkingOpen ?? outputClosesThinking(format, subject.output ?? "");
}

export function readOutput(
  subject: Subject,
  format: Format,
  raw: string | string[],
  thinkingOpen: boolean,
  cutOff: boolean,
): Reading {
  const reading = parseOutput(format, raw, { tools: declaredTools(subject.request), thinkingOpen, cutOff });
  if (cutOff) reading.reply.finishReason = "length";
  return reading;
}
