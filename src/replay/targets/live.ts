import { CHAT_PATH, decodeReply, withStream } from "../../apis/chat.js";
import { keyHeaders, LlamaClient } from "../../llama/client.js";
import { displayUrl, serverUrl } from "../../llama/http.js";
import { templateInProps } from "../../llama/props.js";
import { readVerbose } from "../../llama/verbose.js";
import { ConformError } from "../../model/errors.js";
import { asString, type JsonObject } from "../../model/json.js";
import type { Attempt } from "../../model/observation.js";
import { declaredTools } from "../../model/request.js";
import type { Target } from "../target.js";

export interface LiveOptions {
  address: string;
  label?: string;
  model?: string;
  key?: string;
  /** The longest silence to wait through. */
  timeoutMs?: number;
}

const KEY_HINT = "Put its key in CONFORM_API_KEY";
/** Answers that say nothing about the case: the run is set up wrongly. */
const SET_UP_HINTS = new Map([
  [401, KEY_HINT],
  [403, KEY_HINT],
  [404, "Check the address, and --model"],
  [429, "Try again later"],
]);

/** Sends the request to a real model, whole and streamed. */
export function liveTarget({ address, label, model, key, timeoutMs }: LiveOptions): Target {
  const url = serverUrl(address);
  const client = new LlamaClient(url, { headers: keyHeaders(key), timeoutMs });

  async function ask(request: JsonObject, prompt: string | undefined): Promise<Attempt> {
    const transfer = await client.post(CHAT_PATH, request);
    const { attempt, envelope } = decodeReply(transfer, request);
    const { status = 0, message } = attempt.failure ?? {};
    const hint = SET_UP_HINTS.get(status);
    if (hint) throw new ConformError(`${displayUrl(url)} answered ${status} (${message}). ${hint}`);
    return { ...attempt, prompt, raw: readVerbose(envelope, attempt.mode === "streamed").raw?.text };
  }

  return {
    label: label ?? displayUrl(url).replace(/^\w+:\/\//, ""),
    open: () => client.reach(),
    async observe(subject) {
      if (!subject.live) return { skipped: "It is not meant for a live model. Set live: true to send it." };
      // A server that died on an earlier case has not failed this one.
      await client.reach();
      const request = { ...subject.request, model: model ?? subject.request.model };
      const [props, prompt] = await Promise.all([
        client.props(asString(request.model)),
        client.prompt(request),
      ]);
      const attempts = [
        await ask(withStream(request, false), prompt),
        await ask(withStream(request, true), prompt),
      ];
      return {
        author: "model",
        parser: "server",
        attempts,
        template: templateInProps(props, declaredTools(request).length > 0),
      };
    },
  };
}
