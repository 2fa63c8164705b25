import type { Format } from "../formats/format.js";
import { parseOutput } from "../formats/parser.js";
import type { ToolCall } from "../model/reply.js";
import { anyOf } from "../model/text.js";
import { outsideCode } from "./markers.js";
import type { Trial } from "./trial.js";

/** How much text after an opener may stand before the tool's name. */
const NAME_WITHIN = 160;
/** Each try reads the rest of the text, so their number is bounded. */
const MAX_TRIES = 16;

export interface StrayCall {
  offset: number;
  name: string;
  /** The reference parser reads a whole call here. */
  complete: boolean;
  /** The calls, if nothing but well-formed calls follows. */
  finalCalls?: ToolCall[];
}

function strayCallsOf(format: Format, text: string, { tools }: Trial): StrayCall[] {
  const names = new RegExp(`(?<![\\w-])(?:${anyOf(tools.map((tool) => tool.name))})(?![\\w-])`);

  const found: StrayCall[] = [];

  // In some formats the prompt supplies the first opener.
  const atStart = format.recognise.output?.exec(text.slice(0, NAME_WITHIN))?.index === 0 ? "|^" : "";
  for (const { offset: index } of outsideCode(text, anyOf(format.callOpeners) + atStart)) {
    const head = text.slice(index, index + NAME_WITHIN);
    const name = names.exec(head)?.[0];
    if (name === undefined) continue;
    const { reply, spans, malformations } = parseOutput(format, text.slice(index), { tools });
    const first = spans.findIndex(({ type }) => type === "content" || type === "reasoning");
    const call =
      spans.slice(0, first < 0 ? undefined : first).some(({ type }) => type === "name") && reply.calls[0];
    // Bare JSON in the middle of prose is only JSON.
    if (first >= 0 && format.weakOpeners?.some((opener) => head.startsWith(opener)) && (index > 0 || call))
      continue;
    if (call)
      found.push({
        offset: index,
        name: call.name,
        complete: true,
        finalCalls:
          first < 0 && malformations.every(({ intentClear }) => intentClear) ? reply.calls : undefined,
      });
    else if (format.recognise.output?.test(head)) found.push({ offset: index, name, complete: false });
    if (found.length >= MAX_TRIES) break;
  }
  return found.filter(({ name }) => tools.some((tool) => tool.name === name));
}

/** The clearest piece of call syntax in `text` that names a declared tool and is not quoted as code. */
export function findStrayCall(
  text: string,
  trial: Trial,
  formats = trial.formats.formats,
): StrayCall | undefined {
  const found = formats.flatMap((format) => strayCallsOf(format, text, trial));
  return found.find(({ finalCalls }) => finalCalls) ?? found.find(({ complete }) => complete) ?? found[0];
}
