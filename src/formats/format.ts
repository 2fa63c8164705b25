import type { Tool } from "../model/request.js";
import type { Cursor, Scan } from "./scan/cursor.js";

export interface ParseContext {
  tools: readonly Tool[];
  /** The prompt ended inside a think block. */
  thinkingOpen: boolean;
}

export interface Thinking {
  open: string;
  close: string;
  /** A call inside a think block is a real call. Otherwise it is one only if the block never closes. */
  holdsCalls?: boolean;
}

/** All that is known of one way of writing reasoning and calls. */
export interface Format {
  id: string;
  /** The strings that are single tokens in the model's vocabulary. */
  markers: readonly string[];
  /** Whether those are CONTROL tokens, which a server drops unless it preserves them. */
  controlMarkers?: boolean;
  bosToken?: string;
  /** The tokens that end a turn, the model's EOS token first. */
  endTokens: readonly [string, ...string[]];
  thinking?: Thinking;
  /** The texts with which a block of calls begins. */
  callOpeners: readonly string[];
  /** The default template's file name, and the Hugging Face model that publishes it. */
  template: { file: string; model: string };
  /** Patterns that only this format's templates, rendered prompts and raw outputs match. */
  recognise: { template: RegExp; prompt?: RegExp; output?: RegExp };
  read(cursor: Cursor, context: ParseContext): Scan;
}

export function toolNamed({ tools }: ParseContext, name: string): Tool | undefined {
  return tools.find((tool) => tool.name === name);
}
