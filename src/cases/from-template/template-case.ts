// Makes a case whose output is what the template itself writes.
import type { Format } from "../../formats/format.js";
import type { Registry } from "../../formats/registry.js";
import { promptOpensThinking } from "../../formats/thinking.js";
import type { Output } from "../../oracle/output.js";
import { API_CONVENTIONS, type Lead, leadMessages, thinkingSwitches } from "../../oracle/turn.js";
import type { TemplateWriter } from "../../oracle/writer.js";
import type { JsonObject } from "../../util/json.js";
import type { Scenario } from "../scenarios.js";
import { CASE_VERSION, type Case, formatFields } from "../schema.js";
import { type Unwritten, type WrittenScenario, writeScenario } from "./write-scenario.js";

export interface CaseWriters {
  /** At least one. The first that can write a scenario does. The others are compared with it. */
  writers: readonly TemplateWriter[];
  format?: Format;
  formats: Registry;
  /** The name of the template's file, beside the cases. */
  templateFile: string;
}

export type TemplateCase = { id: string; title: string; tags: string[] } & (
  | { data: Case }
  | { unwritten: string }
);

function expectationFor(
  { cutAfter }: Scenario,
  { turn, hasFillerReasoning }: WrittenScenario,
): Case["expect"] {
  // A server may pass on as much of a cut call as it has, so the calls are not checked.
  if (cutAfter) return { finish_reason: "length", findings: ["output-cut"] };
  return {
    // A fault in reading the reasoning then fails only the cases that are about reasoning.
    reasoning_content: hasFillerReasoning ? undefined : turn.reasoning,
    content: turn.content,
    tool_calls: turn.calls,
    finish_reason: turn.calls.length > 0 ? "tool_calls" : "stop",
  };
}

function requestFor(lead: Lead, { turn, thinks }: WrittenScenario, { habits }: TemplateWriter): JsonObject {
  return {
    messages: leadMessages(lead, { ...API_CONVENTIONS, nameInId: habits.conventions.nameInId }),
    tools: lead.tools,
    parallel_tool_calls: turn.calls.length > 1 || undefined,
    chat_template_kwargs: thinks === undefined ? undefined : thinkingSwitches(habits.conventions, thinks),
  };
}

const cutShort = (text: string, { cutAfter }: Scenario): string =>
  cutAfter ? text.slice(0, text.lastIndexOf(cutAfter) + cutAfter.length) : text;

/** Some models end their calls with a token of its own, and a server's parser may count on that. */
const findOtherEndToken = ({ endToken }: Output, format?: Format): string | undefined =>
  format?.endTokens.slice(1).find((token) => token === endToken);

type Try = { writer: TemplateWriter; outcome: WrittenScenario | Unwritten };

function findOtherRendering(tries: Try[], chosen: Output, scenario: Scenario): Case["other_rendering"] {
  const renderings = tries.flatMap(({ writer, outcome }) => {
    const other = "output" in outcome ? outcome.output : outcome.written;
    // Where only one of the two is a guess, the difference is ours.
    return other && other.guess === chosen.guess
      ? { renderer: writer.renderer, output: cutShort(other.text, scenario) }
      : [];
  });
  return renderings.find(({ output }) => output !== cutShort(chosen.text, scenario));
}

function chooseTry(tries: Try[]): Try {
  const written = tries.filter(({ outcome }) => "output" in outcome);
  const certain = written.find(({ outcome }) => "output" in outcome && !outcome.output.guess);
  return (certain ?? written[0] ?? tries[0]) as Try;
}

export async function writeTemplateCase(
  id: string,
  scenario: Scenario,
  tools: JsonObject[],
  { writers, format, formats, templateFile }: CaseWriters,
): Promise<TemplateCase> {
  const { title, tags, source, ask, earlier, cutAfter } = scenario;
  const lead = { ask, earlier, tools };
  const tries: Try[] = await Promise.all(
    writers.map(async (writer) => ({
      writer,
      outcome: await writer.perform(writeScenario(scenario, lead, writer.habits, format)),
    })),
  );
  const { writer, outcome } = chooseTry(tries);
  const heading = { version: CASE_VERSION, id, title, tags, source } as const;
  if ("why" in outcome) {
    if (!outcome.failsOnTools || !writer.isServer) return { id, title, tags, unwritten: outcome.why };
    // That the server cannot take these tools is a result. A case without output shows it.
    const request = { messages: leadMessages(lead, API_CONVENTIONS), tools };
    return { id, title, tags, data: { ...heading, template: templateFile, live: false, request } };
  }

  const data: Case = {
    ...heading,
    ...formatFields(format, formats),
    template: templateFile,
    request: requestFor(lead, outcome, writer),
    thinking_open: format && promptOpensThinking(format, outcome.output.promptEnd),
    output: cutShort(outcome.output.text, scenario),
    end_token: findOtherEndToken(outcome.output, format),
    cut_off: cutAfter ? true : undefined,
    guess: outcome.output.guess,
    other_rendering: findOtherRendering(tries, outcome.output, scenario),
    expect: expectationFor(scenario, outcome),
  };
  return { id, title, tags, data };
}
