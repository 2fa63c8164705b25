// Replies of Ollama's /api/chat, whole and streamed.

import { argumentsText } from "../../core/history.js";
import { asArray, asObject, asString, isObject, type JsonObject, stringifyJson } from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import { OLLAMA } from "../breaches.js";
import { type Decoded, Decoder, decodeWith } from "../decoder.js";
import { JSON_LINES } from "../json-lines.js";

/** A whole reply is the case of a stream with a single line. */
class OllamaDecoder extends Decoder {
  readonly framing = JSON_LINES;
  readonly noun = "reply of /api/chat";
  override readonly takesWholeForStream = true;

  readWhole(body: JsonObject): boolean {
    if (!isObject(body.message)) return false;
    this.readEvent(body);
    const lack = this.lack();
    if (lack) this.breach({ rule: "stream-unterminated", fault: OLLAMA.notDone }, stringifyJson(body));
    return true;
  }

  readEvent({ message, logprobs, ...envelope }: JsonObject): void {
    Object.assign(this.envelope, envelope);
    const { content, thinking, tool_calls } = asObject(message);
    this.reply.content += asString(content);
    this.reply.reasoning += asString(thinking);
    for (const call of asArray(tool_calls)) this.#addCall(asObject(call));
    if (envelope.done === true) this.#finish(envelope);
  }

  lack(): string | undefined {
    return this.reply.finishReason ? undefined : 'a line with "done": true';
  }

  /** A call never comes in parts. */
  #addCall(call: JsonObject): void {
    const { name, arguments: value } = asObject(call.function);
    if (typeof value === "string")
      this.breach({ rule: "endpoint-dialect", fault: OLLAMA.argumentsAsString }, stringifyJson(call));
    this.reply.calls.push({
      id: asString(call.id) || null,
      name: asString(name),
      arguments: argumentsText(value ?? {}),
    });
  }

  /** The API has no reason of its own for a turn that ends in calls. */
  #finish({ done_reason, prompt_eval_count, eval_count }: JsonObject): void {
    const reason = asString(done_reason) || "stop";
    this.reply.finishReason = reason === "stop" && this.reply.calls.length > 0 ? "tool_calls" : reason;
    this.envelope.usage = { prompt_tokens: prompt_eval_count, completion_tokens: eval_count };
  }
}

export function decodeOllamaReply(transfer: Transfer, request: JsonObject): Decoded {
  return decodeWith(new OllamaDecoder(), transfer, { stream: request.stream !== false });
}
