import type { Tool } from "../core/request.js";
import type { Cursor, Scan } from "./scan/cursor.js";

export interface ParseContext {
  tools: readonly Tool[];
  /** The prompt ended inside a think block. */
  thinkingOpen: boolean;
  /** A token limit ended the output. It matters only where a call has no end of its own. */
  cutOff: boolean;
}

export interface Thinking {
  open: string;
  close: string;
  /** A call inside a think block is a real call. Otherwise it is one only if the block never closes. */
  holdsCalls?: boolean;
  /** A think block may also open after content, and a stray closing marker means nothing. */
  recurs?: boolean;
  /** A turn without reasoning begins with the closing marker alone. */
  closesWhenUnused?: boolean;
  /** What shows the thinking in a template that builds these markers from parts. */
  inTemplate?: RegExp;
  /** Tags in which the output's first think block may also stand. Not every server knows them. */
  otherTags?: { open: string; close: string; malformed?: boolean };
}

export interface KnownTemplate {
  /** The name by which cases refer to it. */
  file: string;
  /** The Hugging Face model that publishes it. */
  model?: string;
  /** Set where this template has its own layout of calls. Matches only the text and the outputs of such a template. */
  layout?: RegExp;
}

/** All that is known of one way of writing reasoning and calls. */
export interface Format {
  id: string;
  /** The data that it was made from, unless it is built in. */
  declaration?: object;
  /** It was worked out from a template, and so is sure only of what that template writes. */
  derived?: boolean;
  /** The strings that are single tokens in the model's vocabulary. */
  markers: readonly string[];
  /** Those of them that are syntax even inside the arguments. */
  markersInArguments?: readonly string[];
  /** Whether the markers are CONTROL tokens, which a server drops unless it preserves them. */
  controlMarkers?: boolean;
  bosToken?: string;
  /** The tokens that end a turn, the model's EOS token first. */
  endTokens: readonly [string, ...string[]];
  thinking?: Thinking;
  /** The model was trained to see its own reasoning again until a tool loop ends. */
  needsReasoning?: boolean;
  /** The texts with which a block of calls begins. */
  callOpeners: readonly string[];
  /** Openers that also occur in plain text: where no call follows one, nothing is wrong. */
  weakOpeners?: readonly string[];
  /** The default comes first. */
  templates: readonly KnownTemplate[];
  /** Patterns that only this format's templates, rendered prompts and raw outputs match. */
  recognise: { template: RegExp; prompt?: RegExp; output?: RegExp };
  read(cursor: Cursor, context: ParseContext): Scan;
}

export function toolNamed({ tools }: Pick<ParseContext, "tools">, name: string): Tool | undefined {
  return tools.find((tool) => tool.name === name);
}
