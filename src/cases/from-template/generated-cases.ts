// Calls that are drawn from the user's own tools, as one template writes them.
import type { Tool } from "../../core/request.js";
import type { JsonObject } from "../../util/json.js";
import { Dice, drawArguments } from "./draw-arguments.js";
import { listQuotableMarkers } from "./scenario-cases.js";
import { type CaseWriters, type TemplateCase, writeTemplateCase } from "./template-case.js";

/** A draw is lost if it breaks the schema, or if the template cannot write it. */
const MAX_DRAWS = 12;

export interface Generation {
  tools: readonly Tool[];
  count: number;
  seed: number;
}

const toDefinition = ({ name, description = "", parameters }: Tool): JsonObject => ({
  type: "function",
  function: { name, description, parameters: { type: "object", properties: {}, ...parameters } },
});

/** The tools take turns. Each case can be drawn without the others, so its id is enough to draw it again. */
export function listGeneratedCalls({ tools, count, seed }: Generation): { id: string; tool: Tool }[] {
  return Array.from({ length: count }, (_, index) => {
    const tool = tools[index % tools.length] as Tool;
    const name = tool.name.replace(/[^\w.-]+/g, "-").slice(0, 64);
    return { id: `generated/${seed}-${index + 1}-${name}`, tool };
  });
}

/** The request declares only the tool that is called, so that one bad schema does not fail the others. */
export async function writeGeneratedCase(
  id: string,
  tool: Tool,
  writers: CaseWriters,
): Promise<TemplateCase> {
  const drawing = { dice: new Dice(id), root: tool.parameters, markers: listQuotableMarkers(writers.format) };
  const heading = { title: `A drawn call to ${tool.name}`, tags: ["generated"] };
  let written: TemplateCase = {
    id,
    ...heading,
    unwritten: "None of the values that were drawn fits the tool's schema.",
  };
  for (let draw = 0; draw < MAX_DRAWS && "unwritten" in written; draw++) {
    const values = drawArguments(drawing);
    if (!values) continue;
    const scenario = {
      ...heading,
      ask: "Please use the tool.",
      calls: [{ name: tool.name, arguments: values }],
    };
    written = await writeTemplateCase(id, scenario, [toDefinition(tool)], writers);
  }
  return written;
}
