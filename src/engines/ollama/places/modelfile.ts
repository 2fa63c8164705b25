// A Modelfile on top of one of the user's models, and the commands that put it in that model's place.
import { ConformError } from "../../../util/errors.js";
import type { JsonObject } from "../../../util/json.js";
import type { CommandWords, FixFiles, ModelAddress, Step } from "../../places.js";

export interface ModelfileSettings {
  renderer?: string;
  parser?: string;
  template?: string;
  num_ctx?: number;
}

const FILE_IN_CONTAINER = "/tmp/conform.Modelfile";
/** A server names its models, and a name must stay one word of one line. */
const MODEL_NAME = /^\w[\w./:@-]*$/;

export function writeModelfile(model: string, settings: ModelfileSettings): string {
  if (!MODEL_NAME.test(model))
    throw new ConformError(`${JSON.stringify(model)} is not the name of an Ollama model`);
  const { renderer, parser, template, num_ctx } = settings;
  const lines = [
    `FROM ${model}`,
    renderer && `RENDERER ${renderer}`,
    parser && `PARSER ${parser}`,
    num_ctx && `PARAMETER num_ctx ${num_ctx}`,
    template && `TEMPLATE """${template}"""`,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

const withTag = (model: string): string => (/:[^/]*$/.test(model) ? model : `${model}:latest`);

function listCommands(address: ModelAddress, model: string, copy: string, file: string): CommandWords[] {
  const { program = "ollama", running, container } = address;
  const replace = (from: string): string[][] => [
    ["cp", model, copy],
    ["create", model, "-f", from],
  ];
  if (container) {
    const { tool, name } = container;
    const inside = replace(FILE_IN_CONTAINER).map((args) => ({
      words: [tool, "exec", name, "ollama", ...args],
    }));
    return [{ words: [tool, "cp", file, `${name}:${FILE_IN_CONTAINER}`] }, ...inside];
  }
  // The shell may name another server.
  const origin = running?.server.url.href.replace(/\/$/, "");
  const variables = origin ? [{ name: "OLLAMA_HOST", value: origin }] : [];
  return replace(file).map((args) => ({ variables, words: [program, ...args] }));
}

/** The model keeps its name, so that no agent's settings have to change. */
export function writeModel(settings: JsonObject, address: ModelAddress, files: FixFiles): Step[] {
  const model = withTag(address.model);
  const text = writeModelfile(model, settings);
  const file = files.save(model.replace(/:latest$/, ""), ".Modelfile", text);
  const copy = `${model}-before-fix`;
  return [
    {
      text: `With Ollama running, create the model anew from this Modelfile. It keeps its name and its weights, and ${copy} keeps it as it is now.`,
      file,
      excerpt: text.replace(/^(TEMPLATE """).*"""$/ms, '$1…"""'),
      commands: listCommands(address, model, copy, file),
    },
  ];
}
