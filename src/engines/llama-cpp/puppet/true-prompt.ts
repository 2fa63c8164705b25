// The cues are placed by our imitation of the server's conversion to chat. The prompt to judge is the server's own.

import type { Attempt } from "../../../core/observation.js";
import type { Api } from "../../../core/request.js";
import { withoutCues } from "../../../puppet/vocabulary.js";
import { asObject, type JsonObject, parseJson, stringifyJson } from "../../../util/json.js";
import { toChat } from "../chat-conversion.js";
import { ConversionWatch } from "../evidence/conversion-watch.js";
import { confirmedPrompt, renderAndCount } from "../evidence/rendering.js";
import type { PuppetServer } from "./puppet-server.js";

/** Runs `send`, which posts a Messages or Responses request, and adds what the server made of that request. */
export async function withTruePrompt(
  { serverProcess, client }: PuppetServer,
  api: Api,
  request: JsonObject,
  send: () => Promise<Attempt>,
): Promise<Attempt> {
  const watch = new ConversionWatch(serverProcess.log);
  try {
    const attempt = await send();
    const imitation = toChat(api, request);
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
