// `--vllm URL`: a render server that is already running. Its template and its parsers are the user's.
import { isBundled } from "../../../cases/bundled.js";
import { flags, serverKey } from "../../../core/options.js";
import type { Format } from "../../../formats/format.js";
import { recogniseFormat } from "../../../formats/subject-reading.js";
import { readTimeoutMs } from "../../../puppet/run-options.js";
import type { Target } from "../../../replay/target.js";
import type { CreateEngineTarget } from "../../../replay/targets/engine-target.js";
import { needsLlamaFlags } from "../../../replay/targets/named-parsers.js";
import { scriptInPieces } from "../../../replay/targets/streamed-script.js";
import { ConformError } from "../../../util/errors.js";
import { displayUrl, keyHeaders, serverUrl } from "../../../util/http.js";
import { VllmClient } from "../client.js";
import { fetchVersion } from "../facts.js";
import { vllmTraits } from "../traits.js";
import { findLostConnection, type Renderer, runOnRenderer } from "./run-case.js";
import { encodeOnServer, inspectServer } from "./running-server.js";

export const createVllmServerTarget: CreateEngineTarget = (request) => {
  const { location, label, options, formats, own } = request;
  const url = serverUrl(location);
  const client = new VllmClient(url, { headers: keyHeaders(serverKey()), timeoutMs: readTimeoutMs(options) });
  const renderer: Renderer = {
    client,
    showsPrompt: true,
    encode: (pieces, end) => encodeOnServer(client, pieces, end),
  };
  let served: Format | undefined;

  const target: Target = {
    label,
    async open() {
      const prompt = await inspectServer(client);
      // The earlier call in that prompt is written as an output would be.
      served = formats.recognise({ template: own?.text, prompt, output: prompt });
    },
    identify: async () => ({ name: vllmTraits.title, version: await fetchVersion(client) }),
    async observe(subject) {
      const format = recogniseFormat(subject, formats) ?? served;
      if (!served && isBundled(subject.file))
        return {
          skipped: "The server's prompt does not show its format. Give its template with --template.",
        };
      if (served && format?.id !== served.id) return { skipped: `The server's model writes ${served.id}.` };
      const refusal = needsLlamaFlags(subject);
      if (refusal) return refusal;
      // Further streams would all be cut alike, by the server's tokenizer.
      const once = { ...request, options: { ...options, cuts: 1 } };
      const scripted = scriptInPieces(subject, { format, template: own?.text ?? "" }, once);
      const run = await runOnRenderer(renderer, scripted);
      const lost = findLostConnection(run);
      // A server that we did not start may have gone for any reason.
      if (lost) throw new ConformError(`${displayUrl(url)}: ${lost.message}`);
      return run.observation;
    },
  };
  return { target, args: flags({ template: options.template }) };
};
