import { RULES } from "../../dist/assert/rules/index.js";
import { ADAPTERS } from "../../dist/core/adapters.js";
import { builtinFormats } from "../../dist/formats/builtin.js";
import { demandSameNames, readDescriptions } from "./descriptions.js";
import { code, table } from "./markdown.js";

export const describeRules = () =>
  table(
    ["Rule", "What it finds", "Layer"],
    RULES.map(({ id, description, blames }) => [code(id), description, blames]),
  );

export function describeAdapters() {
  const uses = readDescriptions("adapters.yaml");
  demandSameNames("adapters.yaml", Object.keys(uses), ADAPTERS);
  return table(
    ["Adapter", "Use it when"],
    ADAPTERS.map((name) => [`[${code(name)}](#${name})`, uses[name]]),
  );
}

export function describeFormats() {
  const described = readDescriptions("formats.yaml");
  const { formats } = builtinFormats;
  demandSameNames(
    "formats.yaml",
    Object.keys(described),
    formats.map(({ id }) => id),
  );
  return table(
    ["Id", "Models", "How a call is written", "Default template"],
    formats.map(({ id, templates: [template] }) => [
      code(id),
      described[id].models,
      described[id].call,
      template ? code(template.file) : "",
    ]),
  );
}
