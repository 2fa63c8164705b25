// Finds out whether a grammar has refused what the template itself writes, and what it takes in its place.
import { isDeepStrictEqual } from "node:util";
import { firstDifference } from "../../../assert/diff.js";
import { requestAllows } from "../../../assert/grammar-limits.js";
import type { FormatRefusal, Refusal, Respelling } from "../../../core/observation.js";
import type { Reading } from "../../../core/reading.js";
import { declaredTools } from "../../../core/request.js";
import type { Format } from "../../../formats/format.js";
import { rewriteTurn, toTurn } from "../../../formats/rewrite.js";
import type { Turn } from "../../../oracle/turn.js";
import type { TemplateWriter } from "../../../oracle/writer.js";
import type { JsonObject } from "../../../util/json.js";
import { anyOf } from "../../../util/text.js";
import { applyEdit, giveWay, isWhitespace, listJsonEdits, withKeysInOrder } from "./respellings.js";

/** A grammar may allow 20 characters of whitespace before the text that it insists on. */
const MAX_EDITS = 48;
/** Past this, the puppet is only making things up where the grammar leaves it a choice. */
const MAX_DEMANDED_CHARACTERS = 20;
const SHOWN_CHARACTERS = 24;

export interface RefusedOutput {
  request: JsonObject;
  output: string;
  refusal: Refusal;
  format: Format;
  /** Renderers differ in small ways, so the template is tried on each. */
  writers: AsyncIterable<TemplateWriter>;
  read(output: string): Reading;
  /** Has the puppet say another output. Undefined if the grammar lets it. */
  tryOutput(output: string): Promise<Refusal | undefined>;
}

/** Where the calls begin, if the refusal lies in them. Templates often leave out the text before. */
function findStartOfCalls({ output, refusal, format, read }: RefusedOutput): number | undefined {
  const { spans } = read(output);
  const firstName = spans.find(({ type }) => type === "name");
  if (!firstName) return undefined;
  const textEnd =
    spans.findLast(({ type, end }) => (type === "content" || type === "reasoning") && end <= firstName.start)
      ?.end ?? 0;
  const opener = output.slice(textEnd, firstName.end).search(new RegExp(anyOf(format.callOpeners)));
  const start = opener < 0 ? firstName.start : textEnd + opener;
  return start < refusal.offset ? start : undefined;
}

const rewrite = ({ request }: RefusedOutput, writer: TemplateWriter, turn: Turn): Promise<string[]> =>
  writer.perform(rewriteTurn(writer.habits, turn, declaredTools(request)));

async function writesRefusedText(refused: RefusedOutput, writer: TemplateWriter): Promise<boolean> {
  const { output, refusal, read } = refused;
  const start = findStartOfCalls(refused);
  const upToRefusal = output.slice(start, refusal.offset + refusal.token.length);
  const texts = await rewrite(refused, writer, toTurn(read(output).reply));
  if (refusal.token === "") return texts.some((text) => text.endsWith(upToRefusal));
  return texts.some((text) =>
    start === undefined ? text.startsWith(upToRefusal) : text.includes(upToRefusal),
  );
}

async function findAgreeingWriter(refused: RefusedOutput): Promise<TemplateWriter | undefined> {
  for await (const writer of refused.writers) if (await writesRefusedText(refused, writer)) return writer;
  return undefined;
}

function readsAlike({ output, read }: RefusedOutput, other: string): boolean {
  const reading = read(other);
  return (
    reading.malformations.length === 0 && isDeepStrictEqual(toTurn(reading.reply), toTurn(read(output).reply))
  );
}

/** The output with its calls as the template writes them once their keys are in order, if that changes it. */
async function reorderKeys(refused: RefusedOutput, writer: TemplateWriter): Promise<string | undefined> {
  const { output, refusal, request, read } = refused;
  const turn = toTurn(read(output).reply);
  const start = findStartOfCalls(refused) ?? 0;
  const upToRefusal = output.slice(start, refusal.offset);
  const asGiven = await rewrite(refused, writer, turn);
  const inOrder = await rewrite(refused, writer, withKeysInOrder(turn, declaredTools(request)));
  const index = asGiven.findIndex((text) => text.includes(upToRefusal));
  const [given, ordered] = [asGiven[index], inOrder[index]];
  if (given === undefined || ordered === undefined || given === ordered) return undefined;
  const reordered = output.slice(0, start) + ordered.slice(given.indexOf(upToRefusal));
  return readsAlike(refused, reordered) ? reordered : undefined;
}

interface Step {
  output: string;
  respelling?: Respelling;
}

/** The next spelling to try. Without `respelling`, it has taken in text that the template does not write. */
function respell(refused: RefusedOutput, output: string, refusal: Refusal, reordered?: string): Step {
  if (reordered !== undefined && firstDifference(output, reordered) <= refusal.offset)
    return { output: reordered, respelling: "key-order" };
  const asJson = listJsonEdits(refused.read(output), refusal)
    .map((edit) => applyEdit(output, edit))
    .find((other) => other[refusal.offset] !== output[refusal.offset] && readsAlike(refused, other));
  if (asJson !== undefined && !isWhitespace(refusal.token)) return { output: asJson, respelling: "literal" };
  const edit = giveWay(refusal);
  const onlyWhitespace = isWhitespace(edit.text) || edit.end > edit.start;
  return { output: applyEdit(output, edit), respelling: onlyWhitespace ? "whitespace" : undefined };
}

/** Undefined unless the template writes the refused text. `accepted` is a spelling of the same reply that the grammar takes. */
export async function examineRefusal(
  refused: RefusedOutput,
): Promise<{ formatRefusal: FormatRefusal; accepted?: string } | undefined> {
  const { request, output: written, refusal: first, read, tryOutput } = refused;
  const writer = requestAllows(request, read(written), first.offset) && (await findAgreeingWriter(refused));
  if (!writer) return undefined;

  const place = { output: written, offset: first.offset };
  if (first.onlyClosingLeft) return { formatRefusal: { ...place, demanded: "", respelling: "no-closer" } };

  let reordered = await reorderKeys(refused, writer);
  const steps: Step[] = [];
  let output = written;
  let refusal: Refusal | undefined = first;
  let forced = "";
  while (refusal && steps.length < MAX_EDITS && forced.length < MAX_DEMANDED_CHARACTERS) {
    const step = respell(refused, output, refusal, reordered);
    if (step.respelling === "key-order") reordered = undefined;
    if (!step.respelling && refusal.instead === "") break;
    if (!step.respelling) forced += refusal.instead;
    steps.push(step);
    output = step.output;
    refusal = await tryOutput(output);
  }

  const demanded = output.slice(first.offset, first.offset + SHOWN_CHARACTERS);
  if (!refusal && !forced && readsAlike(refused, output))
    return { formatRefusal: { ...place, demanded, respelling: steps[0]?.respelling }, accepted: output };
  return {
    formatRefusal: {
      ...place,
      demanded: refusal
        ? output.slice(first.offset, refusal.offset).slice(0, SHOWN_CHARACTERS) || first.instead
        : demanded,
    },
  };
}
