// The bundled scenarios, as one template writes them.
import type { Format } from "../../formats/format.js";
import { asObject, type JsonObject } from "../../util/json.js";
import { toolsNamed } from "../scenario-tools.js";
import { listScenarios, listToolNames, type Scenario } from "../scenarios.js";
import { type CaseWriters, type TemplateCase, writeTemplateCase } from "./template-case.js";

/** A closing marker in a bare value would end it for any parser, so only those that open something are quoted. */
export const listQuotableMarkers = (format: Format | undefined): string[] =>
  [format?.thinking?.open, format?.callOpeners[0]].filter((marker) => marker !== undefined);

/** Some templates fail on a parameter that has no description, which is not what these cases are about. */
export function withDescribedParameters(definition: JsonObject): JsonObject {
  const tool = asObject(definition.function);
  const parameters = asObject(tool.parameters);
  const described = Object.entries(asObject(parameters.properties)).map(([key, schema]) => [
    key,
    { ...asObject(schema), description: `The ${key}` },
  ]);
  return {
    ...definition,
    function: { ...tool, parameters: { ...parameters, properties: Object.fromEntries(described) } },
  };
}

export const listTemplateScenarios = (format: Format | undefined): [id: string, Scenario][] =>
  Object.entries(listScenarios({ markers: listQuotableMarkers(format) })).map(([name, scenario]) => [
    `template/${name}`,
    scenario,
  ]);

export function writeScenarioCase(
  id: string,
  scenario: Scenario,
  writers: CaseWriters,
): Promise<TemplateCase> {
  const tools = toolsNamed(listToolNames(scenario)).map(withDescribedParameters);
  return writeTemplateCase(id, scenario, tools, writers);
}
