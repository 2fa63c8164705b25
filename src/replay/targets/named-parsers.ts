// vLLM and SGLang do not work a parser out from the template. They have to be told its name.

import { isBundled } from "../../cases/bundled.js";
import type { Skipped } from "../../core/observation.js";
import type { Subject } from "../../core/subject.js";
import { readCaseFlags } from "../../engines/case-flags.js";
import { type EngineFlags, sortEngineFlags } from "../../engines/parser-flags.js";
import type { Format } from "../../formats/format.js";
import { templateHasThinking } from "../../formats/thinking.js";
import { hasThinking, isRequestOnly, type ScriptedCase, usesThinking } from "../../puppet/scripted-case.js";
import type { EngineTargetRequest } from "./engine-target.js";

export interface Parsers {
  tool: string;
  reasoning?: string;
  /** The engine's own way to write this model's prompt, which needs no template. */
  renderer?: string;
}

interface ParserRow extends Parsers {
  format: string;
  /** Limits the row to those of the format's known templates whose file names fit. */
  template?: RegExp;
  /** Its reasoning parser is for models that begin every turn with thinking. */
  alwaysThinks?: boolean;
  /** A marker of a layout that its tool parser is not for. */
  unknownMarker?: string;
}

export interface ParserTable {
  /** What a sentence calls the engine. */
  title: string;
  rows: readonly ParserRow[];
  aliases?: Record<string, string>;
  passedFlags?: readonly string[];
}

/** The file name of the format's template that has the layout of this case. */
function findKnownTemplate(
  { subject, config, output, reading }: ScriptedCase,
  { templates }: Format,
): string {
  const named = templates.find(({ file }) => file === subject.template);
  const shown = reading?.reply.calls.length ? output : config.template;
  const alike = shown ? templates.find(({ layout }) => layout?.test(shown)) : undefined;
  return (named ?? alike ?? templates[0])?.file ?? "";
}

/** A bundled case that its parsers were never meant for shows no fault. A user's own shows what their model will get. */
function explainMismatch(
  scripted: ScriptedCase,
  { alwaysThinks, unknownMarker }: ParserRow,
): string | undefined {
  if (isRequestOnly(scripted) || !isBundled(scripted.subject.file)) return undefined;
  if (alwaysThinks && !usesThinking(scripted)) return "is for models that begin every turn with thinking";
  if (unknownMarker && scripted.output.includes(unknownMarker))
    return `is not for the layout with ${unknownMarker}`;
  return undefined;
}

/** A case's own flags are llama-server's. Those that move text have no counterpart elsewhere. */
export function needsLlamaFlags({ serverArgs, request }: Subject): Skipped | undefined {
  const flagged = readCaseFlags(serverArgs, request);
  const differs = flagged.keepsReasoningInContent || !flagged.parsesCalls || flagged.showsSpecialTokens;
  return differs ? { skipped: "It is about a setting that only llama-server has." } : undefined;
}

/** Chooses by a case's format, unless the user's flags name the parsers. */
export class ParserChoice {
  readonly flags: EngineFlags;
  readonly #hasOwnTemplate: boolean;

  constructor(
    readonly table: ParserTable,
    { options, own }: EngineTargetRequest,
  ) {
    this.flags = sortEngineFlags(options.serverArgs, table.passedFlags);
    this.#hasOwnTemplate = own !== undefined;
  }

  /** Why a subject of this format cannot run, where that is known before its template is looked for. */
  refuse(subject: Subject, format: Format | undefined): Skipped | undefined {
    const { tool, reasoning } = this.flags;
    const rows = this.table.rows.filter((row) => row.format === format?.id);
    if (format && !tool && rows.length === 0) return this.#noParser(format);
    // The user's own cases and template show what their flags do to their model, even if the parser is the wrong one.
    const named = tool ?? reasoning;
    if (!named || this.#hasOwnTemplate || !isBundled(subject.file)) return undefined;
    const name = this.table.aliases?.[named] ?? named;
    if (rows.some((row) => (tool ? row.tool : row.reasoning) === name)) return undefined;
    return {
      skipped: `The parser ${named} is not known to read this format. --template says which one it reads.`,
    };
  }

  /** An empty template is one that is not known. */
  choose(scripted: ScriptedCase): Parsers | Skipped {
    const { format, template } = scripted.config;
    const file = format ? findKnownTemplate(scripted, format) : "";
    const row = this.table.rows.find(
      (each) => each.format === format?.id && (each.template?.test(file) ?? true),
    );
    const mismatch = row && explainMismatch(scripted, row);
    if (mismatch) return { skipped: `${this.table.title}'s parser for ${row.format} ${mismatch}.` };
    const { tool, reasoning } = this.flags;
    if (tool) return { tool, reasoning, renderer: row?.renderer };
    if (!row) return this.#noParser(format);
    const mayThink = template === "" || templateHasThinking(format, template);
    const chosen = {
      tool: row.tool,
      reasoning: reasoning ?? (mayThink ? row.reasoning : undefined),
      renderer: row.renderer,
    };
    if (chosen.reasoning || !hasThinking(scripted)) return chosen;
    return {
      skipped: mayThink
        ? `${this.table.title} has no reasoning parser for ${format?.id}.`
        : "The output has thinking, and this template has none.",
    };
  }

  #noParser(format: Format | undefined): Skipped {
    const lack = `No parser of ${this.table.title} is known for ${format?.id ?? "its format"}.`;
    return { skipped: `${lack} To try one, name it: -- --tool-call-parser NAME` };
  }
}
