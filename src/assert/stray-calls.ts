import type { ToolCall } from "../core/reply.js";
import type { Tool } from "../core/request.js";
import type { Format } from "../formats/format.js";
import { parseOutput } from "../formats/parser.js";
import { tryParseJson } from "../util/json.js";
import { anyOf } from "../util/text.js";
import { outsideCode, wholeName } from "./markers.js";
import type { RuleContext } from "./rule-context.js";

/** How much text after an opener may stand before the tool's name. */
const NAME_WITHIN = 160;
/** Each try reads the rest of the text, so their number is bounded. */
const MAX_TRIES = 16;

export interface StrayCall {
  offset: number;
  name: string;
  /** The reference parser reads a whole call here. */
  complete: boolean;
  /** The calls, if nothing but well-formed and unambiguous calls follows. */
  finalCalls?: ToolCall[];
}

/** What stands at an opener, if it is a call or a recognisable attempt at one. */
function strayCallAt(
  format: Format,
  text: string,
  offset: number,
  named: string,
  tools: Tool[],
): StrayCall | undefined {
  const rest = text.slice(offset);
  const { reply, spans, malformations, ambiguities } = parseOutput(format, rest, { tools });
  const prose = spans.find(({ type }) => type === "content" || type === "reasoning");
  const call =
    spans.some(({ type, start }) => type === "name" && start < (prose?.start ?? Infinity)) && reply.calls[0];
  // Bare JSON in the middle of prose is only JSON.
  const weak = format.weakOpeners?.some((opener) => rest.startsWith(opener));
  if (weak && prose && (offset > 0 || call)) return undefined;
  if (!call)
    return format.recognise.output?.test(rest.slice(0, NAME_WITHIN))
      ? { offset, name: named, complete: false }
      : undefined;
  if (!tools.some(({ name }) => name === call.name)) return undefined;
  const final = !prose && malformations.every(({ intentClear }) => intentClear) && ambiguities.length === 0;
  return { offset, name: call.name, complete: true, finalCalls: final ? reply.calls : undefined };
}

function findStrayCalls(format: Format, text: string, { tools }: RuleContext): StrayCall[] {
  const names = new RegExp(wholeName(tools.map(({ name }) => name)));
  // In some formats the prompt supplies the first opener.
  const atStart = format.recognise.output?.exec(text.slice(0, NAME_WITHIN))?.index === 0 ? "|^" : "";
  return [...outsideCode(text, anyOf(format.callOpeners) + atStart)]
    .map(({ offset }) => ({ offset, named: names.exec(text.slice(offset, offset + NAME_WITHIN))?.[0] }))
    .filter(({ named }) => named !== undefined)
    .slice(0, MAX_TRIES)
    .flatMap(({ offset, named = "" }) => strayCallAt(format, text, offset, named, tools) ?? []);
}

/** A format that was derived, or that a case carries, is not among the known ones. */
const listCandidates = ({ format, formats }: RuleContext): readonly Format[] =>
  format && !formats.has(format) ? [format, ...formats.formats] : formats.formats;

/** The clearest piece of call syntax in `text` that names a declared tool and is not quoted as code. */
export function findStrayCall(
  text: string,
  context: RuleContext,
  formats = listCandidates(context),
): StrayCall | undefined {
  const found = formats.flatMap((format) => findStrayCalls(format, text, context));
  return found.find(({ finalCalls }) => finalCalls) ?? found.find(({ complete }) => complete) ?? found[0];
}

/** JSON that the request asked for is an answer, however much it looks like a call. */
export function isJsonAnswer({ subject }: RuleContext, content: string): boolean {
  return Boolean(subject.request.response_format) && tryParseJson(content) !== undefined;
}
