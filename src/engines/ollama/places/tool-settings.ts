// The lines of a Modelfile that may give a model its tools. Ollama imports a GGUF file without any.
import type { ModelHeader } from "../../../templates/model-file.js";
import type { SettingsChange } from "../../set-up.js";
import { listBuiltIns } from "../puppet/built-in.js";
import { writeGoTemplate } from "./go-template.js";
import { findPromptLayout } from "./prompt-layout.js";

const THINKING = "<think>";

const CHOSEN_BY_FORMAT =
  "The renderer was chosen by the way in which the model writes its calls. Its prompt may differ from the publisher's.";

function* useOwnLayout({ template, eos }: ModelHeader, thinkingParser?: string): Generator<SettingsChange> {
  const layout = findPromptLayout(template, eos);
  if (!layout) return;
  const step = "Give the model a TEMPLATE with tools, made from the chat template in its file";
  const written = writeGoTemplate(layout);
  if (thinkingParser)
    yield {
      step: `${step}, and PARSER ${thinkingParser}.`,
      modelSettings: { template: written, parser: thinkingParser },
    };
  yield { step: `${step}.`, modelSettings: { template: written } };
}

/** The likeliest first. `names` says what the model is called. */
export function listToolSettings(
  header: ModelHeader,
  format: string | undefined,
  names: string,
): SettingsChange[] {
  const thinks = header.template.includes(THINKING);
  const builtIns = listBuiltIns(format, names, thinks);
  const rendered = builtIns.flatMap(({ renderer, parser }) =>
    renderer
      ? {
          step: `Give the model RENDERER ${renderer} and PARSER ${parser}.`,
          modelSettings: { renderer, parser },
          caveat: CHOSEN_BY_FORMAT,
        }
      : [],
  );
  const thinkingParser = builtIns.find((each) => each.thinks && !each.renderer)?.parser;
  const changes = [...rendered, ...useOwnLayout(header, thinkingParser)];
  return changes.filter(({ step }, at) => changes.findIndex((other) => other.step === step) === at);
}
