// Makes a case whose output is what the template itself writes.
import type { Format } from "../../formats/format.js";
import { promptOpensThinking } from "../../formats/thinking.js";
import { API_CONVENTIONS, type Lead, leadMessages, thinkingSwitches } from "../../oracle/turn.js";
import type { TemplateWriter } from "../../oracle/writer.js";
import type { JsonObject } from "../../util/json.js";
import type { Scenario } from "../scenarios.js";
import { CASE_VERSION, type Case, formatFields } from "../schema.js";
import { type Unwritten, type WrittenScenario, writeScenario } from "./write-scenario.js";

export interface CaseWriters {
  /** The first that can write a scenario does. The others are compared with it. */
  writers: readonly TemplateWriter[];
  format?: Format;
  /** The name of the template's file, beside the cases. */
  templateFile: string;
}

export type TemplateCase = { id: string; title: string; tags: string[] } & (
  | { data: Case }
  | { unwritten: string }
);

function expectationFor(
  { cutAfter }: Scenario,
  { reasoning, content, calls }: WrittenScenario["turn"],
): Case["expect"] {
  // A server may pass on as much of a cut call as it has, so the calls are not checked.
  if (cutAfter) return { finish_reason: "length", findings: ["output-cut"] };
  return {
    reasoning_content: reasoning,
    content,
    tool_calls: calls,
    finish_reason: calls.length > 0 ? "tool_calls" : "stop",
  };
}

function requestFor(lead: Lead, { turn, thinks }: WrittenScenario, { habits }: TemplateWriter): JsonObject {
  return {
    messages: leadMessages(lead, { ...API_CONVENTIONS, nameInId: habits.conventions.nameInId }),
    tools: lead.tools,
    parallel_tool_calls: turn.calls.length > 1 || undefined,
    chat_template_kwargs: thinks === undefined ? undefined : thinkingSwitches(thinks),
  };
}

const cutShort = (text: string, { cutAfter }: Scenario): string =>
  cutAfter ? text.slice(0, text.lastIndexOf(cutAfter) + cutAfter.length) : text;

type Try = { writer: TemplateWriter; outcome: WrittenScenario | Unwritten };

function findOtherRendering(tries: Try[], output: string, scenario: Scenario): Case["other_rendering"] {
  const renderings = tries.flatMap(({ writer, outcome }) => {
    const text = "output" in outcome ? outcome.output.text : outcome.text;
    return text === undefined ? [] : { renderer: writer.renderer, output: cutShort(text, scenario) };
  });
  return renderings.find((rendering) => rendering.output !== output);
}

export async function writeTemplateCase(
  id: string,
  scenario: Scenario,
  tools: JsonObject[],
  { writers, format, templateFile }: CaseWriters,
): Promise<TemplateCase> {
  const { title, tags, source, ask, earlier, cutAfter } = scenario;
  const lead = { ask, earlier, tools };
  const tries: Try[] = await Promise.all(
    writers.map(async (writer) => ({
      writer,
      outcome: await writer.perform(writeScenario(scenario, lead, writer.habits, format)),
    })),
  );
  const chosen = tries.find(({ outcome }) => "output" in outcome) ?? tries[0];
  if (!chosen) throw new Error("a case needs a writer");
  const { writer, outcome } = chosen;
  if ("why" in outcome) return { id, title, tags, unwritten: outcome.why };

  const output = cutShort(outcome.output.text, scenario);
  const data: Case = {
    version: CASE_VERSION,
    id,
    title,
    tags,
    source,
    ...formatFields(format),
    template: templateFile,
    request: requestFor(lead, outcome, writer),
    thinking_open: format && promptOpensThinking(format, outcome.output.promptEnd),
    output,
    cut_off: cutAfter ? true : undefined,
    guess: outcome.output.guess,
    other_rendering: findOtherRendering(tries, output, scenario),
    expect: expectationFor(scenario, outcome.turn),
  };
  return { id, title, tags, data };
}
