// The cues are placed by our imitation of the server's conversion to chat. The prompt to judge is the server's own.
import { DIALECTS } from "../../apis/dialects.js";
import { ConversionWatch } from "../../llama/conversion.js";
import { confirmedPrompt, renderAndCount } from "../../llama/rendering.js";
import { asObject, type JsonObject, parseJson, stringifyJson } from "../../model/json.js";
import type { Attempt } from "../../model/observation.js";
import type { Api } from "../../model/request.js";
import type { Stage } from "./stage.js";
import { CUE_RANGE } from "./vocabulary.js";

const withoutCues = (text: string): string => text.replace(CUE_RANGE, "");

/** Runs `send`, which posts a Messages or Responses request, and adds what the server made of that request. */
export async function withTruePrompt(
  { server, client }: Stage,
  api: Api,
  request: JsonObject,
  send: () => Promise<Attempt>,
): Promise<Attempt> {
  const watch = new ConversionWatch(server.log);
  try {
    const attempt = await send();
    const imitation = DIALECTS[api].toChat(request);
    // The log has been read up to the end of the reply by now.
    const converted = await watch.find(imitation, 0);
    const prompt = converted
      ? await client.prompt(converted)
      : confirmedPrompt(await renderAndCount(client, imitation), attempt.promptTokens);
    return {
      ...attempt,
      prompt: prompt && withoutCues(prompt),
      converted: converted && asObject(parseJson(withoutCues(stringifyJson(converted)))),
    };
  } finally {
    watch.close();
  }
}
