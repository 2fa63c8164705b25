// Repairs that only the raw output can justify: altered arguments, leaked markers and a parse error.
import { diffReply } from "../../assert/diff.js";
import { withoutMarkers } from "../../assert/markers.js";
import type { RuleContext } from "../../assert/rule-context.js";
import { violation } from "../../assert/schemas.js";
import type { Reading } from "../../core/reading.js";
import type { Reply, ToolCall } from "../../core/reply.js";
import { isObject, tryParseJson } from "../../util/json.js";
import { CallStart, listCallOpeners, repairableTools } from "./call-start.js";
import { type Decision, isSameCall, listMarkedOpeners, type RepairContext, withIds } from "./decision.js";
import { MarkerStart } from "./marker-start.js";

const NOTHING: Reply = { content: "", reasoning: "", calls: [], finishReason: null };

/** The reading of an output that is whole and well formed, and whose calls every correct parser reads alike. */
function findCertainReading(context: RuleContext): Reading | undefined {
  const { subject, attempt, reading, reference, readingInDoubt, cut } = context;
  if (!reading || !reference?.tool_calls || readingInDoubt || reading.malformations.length > 0)
    return undefined;
  if (cut || subject.cutOff || attempt.rawUnfinished || attempt.aborted) return undefined;
  return reading.reply.calls.every((call) => isObject(tryParseJson(call.arguments))) ? reading : undefined;
}

/** Whether the calls that the server gave are the first of those that the model wrote, and fit no better. */
function areSameCalls(served: ToolCall[], written: ToolCall[], { tools, attempt }: RuleContext): boolean {
  return served.every((call, index) => {
    const own = written[index];
    if (!own || ![call.name, withoutMarkers(call.name)].includes(own.name)) return false;
    const schema = tools.find(({ name }) => name === own.name)?.parameters ?? {};
    // A server may convert a value to the type that the schema asks for, and the client needs that.
    const isConverted = violation(schema, own.arguments) && !violation(schema, call.arguments);
    return Boolean(attempt.failure) || !isConverted;
  });
}

/** Whether the server missed a call that has no markers, and that only our guess at the format makes one. */
function addsGuessedCall({ reply, spans }: Reading, served: Reply, context: RepairContext): boolean {
  const { format, formatIsKnown, attempt } = context;
  if (formatIsKnown || !format || reply.calls.length <= served.calls.length) return false;
  const before = attempt.raw?.slice(0, spans.find(({ type }) => type === "name")?.start) ?? "";
  return !listMarkedOpeners(format).some((opener) => before.includes(opener));
}

/** Where an API gives arguments as an object, reading the reply has lost how their numbers were written. */
const withOwnSpelling = (served: ToolCall[], written: ToolCall[]): ToolCall[] =>
  served.map((call, index) => {
    const own = written[index];
    return own && isSameCall(own, call) ? own : call;
  });

/** The text as the model wrote it, if that begins with the part of the served text which a client has had. */
function continueText(served: string, heldLength: number, written: string): string | undefined {
  if (served.trim() === written.trim()) return served;
  const given = served.slice(0, served.length - heldLength);
  const start = given.trimStart();
  const whole = written.trimStart();
  if (whole.startsWith(start)) return start ? given + whole.slice(start.length) : given + written;
  return whole.trimEnd() === start.trimEnd() ? given : undefined;
}

/** The content for the client, and whether a marker was taken out of it. Undefined where it stays wrong. */
function chooseContent(
  served: Reply,
  { reply: written }: Reading,
  { subject, formats, reference, attempt }: RuleContext,
): { content: string; hadMarker: boolean } | undefined {
  const openers = listCallOpeners(formats);
  const marker = new MarkerStart(openers.markers).add(served.content);
  const call = new CallStart(openers, repairableTools(subject.request)).add(served.content);
  const asServed = { content: served.content, hadMarker: false };
  if (!attempt.failure && (!marker.found || reference?.content === undefined)) return asServed;
  const content = continueText(served.content, Math.max(marker.heldLength, call.heldLength), written.content);
  if (content === undefined) return attempt.failure ? undefined : asServed;
  return { content, hadMarker: content !== served.content };
}

export function repairFromRawOutput(context: RepairContext): Decision | undefined {
  const { attempt, reference, error } = context;
  const reading = findCertainReading(context);
  const served = attempt.reply ?? NOTHING;
  if (!reading) return undefined;
  const { reply: written } = reading;
  const ranToEnd = served.finishReason === "stop" || served.finishReason === "tool_calls";
  const failedOverCall = error?.kind === "output-parse" && written.calls.length > 0;
  if (attempt.failure ? !failedOverCall : !ranToEnd) return undefined;
  // A call that the server took for text has stricter conditions of its own.
  if (!attempt.failure && served.calls.length === 0 && written.calls.length > 0) return undefined;
  if (!areSameCalls(served.calls, written.calls, context) || addsGuessedCall(reading, served, context))
    return undefined;

  const text = chooseContent(served, reading, context);
  const callsDiffer = diffReply({ tool_calls: reference?.tool_calls }, served).length > 0;
  if (!text || (!attempt.failure && !callsDiffer && !text.hadMarker)) return undefined;
  const calls = withIds(
    callsDiffer ? written.calls : withOwnSpelling(served.calls, written.calls),
    served.calls,
  );
  const wasInReasoning = attempt.failure && !served.content && served.calls.length === 0;
  const reasoning = wasInReasoning ? continueText(served.reasoning, 0, written.reasoning) : undefined;
  const hadMarker = text.hadMarker || served.calls.some(({ name }, index) => name !== calls[index]?.name);
  return {
    repair: {
      fault: attempt.failure ? "parse-error" : hadMarker ? "marker-leak" : "arguments-altered",
      calls,
    },
    reply: {
      content: text.content,
      reasoning: reasoning ?? served.reasoning,
      calls,
      finishReason: calls.length > 0 ? "tool_calls" : "stop",
    },
  };
}
