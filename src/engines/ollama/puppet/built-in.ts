// Which of Ollama's built-in renderers and parsers is for which format.
import { type ScriptedCase, usesThinking } from "../../../puppet/scripted-case.js";
import { formatOfParser } from "../parsers.js";

/** How Ollama is to prompt a model and to read its output, as a Modelfile would say it. */
export interface ModelSetUp {
  renderer?: string;
  parser?: string;
  /** A Go template. Without a parser, Ollama also finds the model's markers in it. */
  template?: string;
  /** The Jinja template in the model's GGUF file, which newer versions use where there is no other. */
  chatTemplate?: string;
  system?: string;
  stop?: string[];
}

interface BuiltIn {
  parser: string;
  /** Absent where the model comes with a Go template, which is no part of the binary. */
  renderer?: string;
  /** It is only for the cases that name such a template. */
  forTemplate?: RegExp;
  /** Shows a layout of calls whose models come with a Go template instead. */
  notFor?: RegExp;
  /** Whether it is only for outputs with thinking, or only for those without. */
  thinks?: boolean;
}

/** Among the parsers for a format, the first that fits counts. */
const BUILT_IN: readonly BuiltIn[] = [
  { forTemplate: /Nemotron/i, parser: "nemotron-3-nano", renderer: "nemotron-3-nano" },
  { forTemplate: /Qwen3\.[5-9]/i, parser: "qwen3.5", renderer: "qwen3.5" },
  { thinks: true, parser: "qwen3.5", renderer: "qwen3.5" },
  { parser: "qwen3-coder", renderer: "qwen3-coder" },
  { thinks: true, parser: "qwen3-thinking" },
  { parser: "qwen3" },
  { forTemplate: /Laguna/i, parser: "laguna", renderer: "laguna" },
  { parser: "glm-4.7", renderer: "glm-4.7" },
  { thinks: true, parser: "lfm2-thinking", renderer: "lfm2-thinking" },
  { parser: "lfm2", renderer: "lfm2" },
  { parser: "deepseek3", renderer: "deepseek3.1" },
  { parser: "gemma4", renderer: "gemma4" },
  { parser: "functiongemma", renderer: "functiongemma" },
  { parser: "olmo3", renderer: "olmo3" },
  { parser: "harmony" },
  { parser: "ministral", notFor: /\[CALL_ID\]/ },
  { forTemplate: /Cohere2MoE/i, parser: "cohere", renderer: "cohere" },
  { parser: "glimmer", renderer: "glimmer" },
];

/** Carries the cues to a parser that has no renderer. What it renders is not judged. */
export const STAND_IN_TEMPLATE = "{{ range .Messages }}{{ .Role }}: {{ .Content }}\n{{ end }}assistant:";

export function chooseBuiltIn(scripted: ScriptedCase): ModelSetUp | undefined {
  const { subject, config, output } = scripted;
  const thinks = usesThinking(scripted);
  const fitting = BUILT_IN.find(
    (each) =>
      formatOfParser(each.parser) === config.format?.id &&
      (each.thinks ?? thinks) === thinks &&
      (each.forTemplate?.test(subject.template ?? "") ?? true) &&
      !each.notFor?.test(output),
  );
  if (!fitting) return undefined;
  const { parser, renderer } = fitting;
  return renderer ? { parser, renderer } : { parser, template: STAND_IN_TEMPLATE };
}

/** Those that may suit a model of this format, the likeliest first. `names` says what the model is called. */
export const listBuiltIns = (format: string | undefined, names: string, thinks: boolean): BuiltIn[] =>
  BUILT_IN.filter(
    (each) =>
      format !== undefined &&
      formatOfParser(each.parser) === format &&
      (thinks || !each.thinks) &&
      (each.forTemplate?.test(names) ?? true),
  );

/** These count on each marker to come as one token, as it does from their models. */
export const needsWholeMarkers = ({ parser = "" }: ModelSetUp): boolean => /^(?:deepseek3|lfm2)/.test(parser);
