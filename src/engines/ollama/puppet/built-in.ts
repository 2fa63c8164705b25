// Which of Ollama's built-in renderers and parsers is for which format.
import { type ScriptedCase, usesThinking } from "../../../puppet/scripted-case.js";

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
  format: string;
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

/** The first that fits counts. */
const BUILT_IN: readonly BuiltIn[] = [
  { format: "qwen3-coder", forTemplate: /Nemotron/i, parser: "nemotron-3-nano", renderer: "nemotron-3-nano" },
  { format: "qwen3-coder", forTemplate: /Qwen3\.[5-9]/i, parser: "qwen3.5", renderer: "qwen3.5" },
  { format: "qwen3-coder", thinks: true, parser: "qwen3.5", renderer: "qwen3.5" },
  { format: "qwen3-coder", parser: "qwen3-coder", renderer: "qwen3-coder" },
  { format: "hermes", thinks: true, parser: "qwen3-thinking" },
  { format: "hermes", parser: "qwen3" },
  { format: "glm", forTemplate: /Laguna/i, parser: "laguna", renderer: "laguna" },
  { format: "glm", parser: "glm-4.7", renderer: "glm-4.7" },
  { format: "pythonic", thinks: true, parser: "lfm2-thinking", renderer: "lfm2-thinking" },
  { format: "pythonic", parser: "lfm2", renderer: "lfm2" },
  { format: "deepseek-v3.1", parser: "deepseek3", renderer: "deepseek3.1" },
  { format: "gemma4", parser: "gemma4", renderer: "gemma4" },
  { format: "functiongemma", parser: "functiongemma", renderer: "functiongemma" },
  { format: "olmo3", parser: "olmo3", renderer: "olmo3" },
  { format: "harmony", parser: "harmony" },
  { format: "mistral", parser: "ministral", notFor: /\[CALL_ID\]/ },
  { format: "command-r7b", forTemplate: /Cohere2MoE/i, parser: "cohere", renderer: "cohere" },
  { format: "muse-glimmer", parser: "glimmer", renderer: "glimmer" },
];

/** Parsers that are never chosen by format, and that a user's model may name. */
const OTHER_PARSERS: Record<string, string> = {
  "qwen3-vl-instruct": "hermes",
  "qwen3-vl-thinking": "hermes",
  "gemma4-no-thinking": "gemma4",
  "nemotron-3.5-nano": "qwen3-coder",
  ornith: "qwen3-coder",
  "glm-ocr": "glm",
  "poolside-v1": "glm",
};

/** Carries the cues to a parser that has no renderer. What it renders is not judged. */
export const STAND_IN_TEMPLATE = "{{ range .Messages }}{{ .Role }}: {{ .Content }}\n{{ end }}assistant:";

export function chooseBuiltIn(scripted: ScriptedCase): ModelSetUp | undefined {
  const { subject, config, output } = scripted;
  const thinks = usesThinking(scripted);
  const fitting = BUILT_IN.find(
    (each) =>
      each.format === config.format?.id &&
      (each.thinks ?? thinks) === thinks &&
      (each.forTemplate?.test(subject.template ?? "") ?? true) &&
      !each.notFor?.test(output),
  );
  if (!fitting) return undefined;
  const { parser, renderer } = fitting;
  return renderer ? { parser, renderer } : { parser, template: STAND_IN_TEMPLATE };
}

/** The id of the format that a built-in parser reads. */
export const formatOfParser = (parser: string): string | undefined =>
  BUILT_IN.find((each) => each.parser === parser)?.format ?? OTHER_PARSERS[parser];

/** These count on each marker to come as one token, as it does from their models. */
export const needsWholeMarkers = ({ parser = "" }: ModelSetUp): boolean => /^(?:deepseek3|lfm2)/.test(parser);
