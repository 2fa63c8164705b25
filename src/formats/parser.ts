import type { ParseEvent, Reading } from "../core/reading.js";
import type { Format, ParseContext } from "./format.js";
import { Cursor } from "./scan/cursor.js";

/** Each method returns the events that have become certain. Neither throws, whatever the text. */
export interface Parser {
  push(chunk: string): ParseEvent[];
  end(): ParseEvent[];
}

export function createParser(format: Format, context: Partial<ParseContext> = {}): Parser {
  const cursor = new Cursor();
  const { tools = [], thinkingOpen = false, cutOff = false } = context;
  const scan = format.read(cursor, { tools, thinkingOpen, cutOff });
  const resume = (): ParseEvent[] => {
    scan.next();
    return cursor.drain();
  };
  return {
    push(chunk) {
      cursor.push(chunk);
      return resume();
    },
    end() {
      cursor.end();
      return resume();
    },
  };
}

function absorb({ reply, spans, malformations, ambiguities }: Reading, event: ParseEvent): void {
  if (event.type === "malformed") malformations.push(event);
  else if (event.type === "ambiguous") ambiguities.push(event);
  else if (event.type === "call") {
    reply.calls.push({ ...event.call, id: event.call.id ?? `call_${reply.calls.length}` });
    reply.finishReason = "tool_calls";
  } else {
    if ("text" in event) reply[event.type] += event.text;
    const last = spans.at(-1);
    if (last?.type === event.type) last.end = event.end;
    else spans.push({ type: event.type, start: event.start, end: event.end });
  }
}

/** Reads a whole output, given as one string or as its chunks. */
export function parseOutput(
  format: Format,
  output: string | Iterable<string>,
  context: Partial<ParseContext> = {},
): Reading {
  const reply = { content: "", reasoning: "", calls: [], finishReason: "stop" };
  const reading: Reading = { reply, spans: [], malformations: [], ambiguities: [] };
  const parser = createParser(format, context);
  for (const chunk of typeof output === "string" ? [output] : output)
    for (const event of parser.push(chunk)) absorb(reading, event);
  for (const event of parser.end()) absorb(reading, event);
  return reading;
}

/** Whether the output departs from its format so far that its meaning is in doubt. */
export const isBroken = (reading: Reading | undefined): boolean =>
  reading?.malformations.some(({ intentClear }) => !intentClear) ?? false;
