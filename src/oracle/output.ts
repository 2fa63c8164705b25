// Turns a rendered turn into what a model would generate. History does not always show that.
import { splitOffEnding } from "./endings.js";
import { findClosingTag, listMarkers } from "./markers.js";
import type { Turn, WrittenTurn } from "./turn.js";

export interface Output {
  text: string;
  /** The prompt that it follows, from the last message on. */
  promptEnd: string;
  /** The token that follows it in the history. */
  endToken?: string;
  /** What had to be made up, in words. Without it, the text is the template's own. */
  guess?: string;
}

const THINK_BLOCK_GUESS = "the prompt opens a think block that the template never shows filled";

/** The history's own header, where the prompt has another turn in between. */
function withoutRepeatedHeader({ text, promptOnly }: WrittenTurn): string {
  const header = listMarkers(promptOnly).at(-1);
  return header && promptOnly.endsWith(header) && text.startsWith(header) ? text.slice(header.length) : text;
}

export function toOutput(
  written: WrittenTurn,
  turn: Turn,
  template: string,
  endings: readonly string[],
): Output {
  const { promptEnd, promptOnly } = written;
  const { text, endToken } = splitOffEnding(withoutRepeatedHeader(written), endings);
  const output = { text, promptEnd, endToken };
  const lastMarker = listMarkers(promptEnd).at(-1) ?? "";
  const close = promptEnd.trimEnd().endsWith(lastMarker) ? findClosingTag(lastMarker, template) : undefined;
  if (close && turn.reasoning && !text.includes(turn.reasoning)) {
    if (text.trimStart().startsWith(close))
      return { ...output, text: turn.reasoning + text, guess: THINK_BLOCK_GUESS };
    if (promptOnly || !text.includes(close))
      return { ...output, text: `${turn.reasoning}\n${close}\n\n${text}`, guess: THINK_BLOCK_GUESS };
  }
  const [firstCall] = turn.calls;
  if (firstCall && turn.content && text.indexOf(turn.content) > text.indexOf(firstCall.name))
    return { ...output, guess: "the template moves text from before the calls to after them" };
  return output;
}
