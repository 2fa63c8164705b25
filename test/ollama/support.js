// An Ollama as a user would have it, with models that say whatever a test tells them to.
import { join } from "node:path";
import { PuppetHost } from "../../src/engines/ollama/puppet/server.ts";
import { renderPrompt } from "../../src/engines/ollama/rendering.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { withCues, withSampling } from "../../src/puppet/cue.ts";
import { spell, splitIntoPieces } from "../../src/puppet/script.ts";
import { vocabularyFor } from "../../src/puppet/special-tokens.ts";
import { countTokens } from "../../src/puppet/token-count.ts";
import { CUE_RANGE, EOS_ID, Vocabulary } from "../../src/puppet/vocabulary.ts";
import { atEnd } from "../support/cli.js";
import { ollama } from "../support/needs.js";

export const NEWER = ollama("0.24.0");
export const OLDER = ollama("0.17.7");

export const QWEN_CODER = { renderer: "qwen3-coder", parser: "qwen3-coder" };

/** A Go template of our own. From it, Ollama learns how calls and thinking are marked. */
export const GO_TEMPLATE = `{{ range .Tools }}Tool: {{ . }}
{{ end }}{{ range .Messages }}{{ .Role }}: {{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}
{{- if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}
{{ end }}assistant:`;

const LAG = 384;

export async function startOllama(binary = NEWER) {
  const host = await PuppetHost.start(binary.path, 60_000);
  atEnd(() => host.stop());

  async function addModel(setUp, { format: id = "qwen3-coder", context = 4096 } = {}) {
    const format = builtinFormats.get(id);
    const { name, vocabulary } = await host.puppet(
      { vocabulary: vocabularyFor(format, ""), lag: LAG, context },
      setUp,
    );

    /** The request that makes this model generate `output`. */
    async function cue(api, request, output) {
      const spans = [{ type: "content", start: 0, end: output.length }];
      const ids = spell(splitIntoPieces(output, format.markers, spans), vocabulary, true).map(
        (token) => token.id,
      );
      const named = withSampling({ model: name, ...request }, { temperature: 0 }, api);
      const last = (request.messages ?? request.input).length - 1;
      const prompt = await renderPrompt(host.client, api, withCues(named, last, Vocabulary.cue(EOS_ID), api));
      const afterCues = countTokens(vocabulary, prompt.split(CUE_RANGE).at(-1));
      const padding = Array(LAG + 1 - ids.length - afterCues).fill(EOS_ID);
      return withCues(named, last, [...ids, ...padding].map(Vocabulary.cue).join(""), api);
    }
    return { name, cue };
  }
  return { host, addModel, url: host.client.url.origin, models: join(host.home, ".ollama", "models") };
}
