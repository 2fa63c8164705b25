// Writes a prompt's layout as one of Ollama's Go templates.
import type { Head, PromptLayout } from "./prompt-layout.js";

/** What would open an action, end the Modelfile's quotes, or be lost with its line ends. */
const NOT_PLAIN = /\{\{+|\{$|"{3,}|\r/g;

const asEscapes = (text: string): string =>
  [...Buffer.from(text)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");

const plain = (text: string): string => text.replace(NOT_PLAIN, (found) => `{{ "${asEscapes(found)}" }}`);

function writeHead({ parts, texts }: Head, betweenTools: string): string {
  const actions = {
    system: "{{ .System }}",
    tools: `{{ range $i, $tool := .Tools }}{{ if $i }}${plain(betweenTools)}{{ end }}{{ json $tool }}{{ end }}`,
  };
  return texts.map((text, at) => plain(text) + (parts[at] ? actions[parts[at]] : "")).join("");
}

/** Ollama takes the first text under the first `if .ToolCalls` for the marker of a call, so the gap asks by `len`. */
function writeAnswer({ answer, calls }: PromptLayout): string {
  return [
    plain(answer.open),
    `{{ if .Content }}{{ .Content }}{{ if (len .ToolCalls) }}${plain(calls.afterText)}{{ end }}{{ end }}`,
    `{{ if .ToolCalls }}${plain(calls.open)}`,
    `{{ range $i, $call := .ToolCalls }}{{ if $i }}${plain(calls.between)}{{ end }}`,
    `{{ $call.Function.Name }}${plain(calls.afterName)}{{ json $call.Function.Arguments }}{{ end }}`,
    `${plain(calls.close)}{{ end }}`,
    plain(answer.close),
  ].join("");
}

/** Ollama gathers all system messages in `.System`, so the loop leaves them out. */
export function writeGoTemplate(layout: PromptLayout): string {
  const { heads, betweenTools, user, results, cue } = layout;
  const head = (which: keyof typeof heads): string => writeHead(heads[which], betweenTools);
  return [
    `{{ if and .System .Tools }}${head("both")}{{ else if .Tools }}${head("tools")}`,
    `{{ else if .System }}${head("system")}{{ else }}${head("neither")}{{ end }}`,
    "{{ $inResults := false }}{{ range .Messages }}",
    `{{ if eq .Role "tool" }}{{ if $inResults }}${plain(results.between)}{{ else }}${plain(results.open)}{{ end }}`,
    "{{ .Content }}{{ $inResults = true }}",
    `{{ else if ne .Role "system" }}{{ if $inResults }}${plain(results.close)}{{ end }}{{ $inResults = false }}`,
    `{{ if eq .Role "assistant" }}${writeAnswer(layout)}`,
    `{{ else }}${plain(user.open)}{{ .Content }}${plain(user.close)}{{ end }}`,
    "{{ end }}{{ end }}",
    `{{ if $inResults }}${plain(results.close)}{{ end }}`,
    // The last action keeps a quote at the cue's end apart from those of the Modelfile.
    `${plain(cue)}{{ "" }}`,
  ].join("");
}
