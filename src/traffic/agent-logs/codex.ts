// Codex logs the items of the Responses API as they pass, with events of its own between them.

import { callOf, textOf } from "../../apis/responses/items.js";
import { codex as profile } from "../../cases/profiles/codex.js";
import { asObject, asString, isObject, type JsonObject, objectsIn } from "../../util/json.js";
import { countOf, type LogFormat, type LogReader, textIn } from "./log-format.js";
import type { Transcript } from "./transcript.js";

const RECORD_TYPES = ["session_meta", "response_item", "event_msg", "turn_context"];

const isModels = ({ type, role }: JsonObject): boolean =>
  role === "assistant" || type === "reasoning" || asString(type).endsWith("_call");

const isSent = ({ type }: JsonObject): boolean => type === "message" || asString(type).endsWith("_output");

/** Codex keeps these for itself. */
const asSent = ({ internal_chat_message_metadata_passthrough, ...item }: JsonObject): JsonObject => item;

class Reader implements LogReader {
  #items: JsonObject[] = [];
  /** Newer releases log this at the end of each reply. */
  #usage: JsonObject | undefined;
  #time = "";

  constructor(readonly transcript: Transcript) {}

  read({ type, payload: given, timestamp }: JsonObject): void {
    const payload = asObject(given);
    const { transcript } = this;
    this.#time = asString(timestamp);
    if (type === "response_item") this.#readItem(asSent(payload));
    else if (type === "event_msg") this.#readEvent(payload);
    else if (type === "token_usage_record") this.#usage = asObject(payload.usage);
    else if (type === "turn_context") transcript.fields.model = payload.model;
    else if (type === "session_meta")
      transcript.fields.instructions = asString(asObject(payload.base_instructions).text) || undefined;
    else if (type === "compacted") {
      this.#endReply({ isPartial: true });
      const summary = { type: "message", role: "user", content: asString(payload.message) };
      transcript.restart(
        payload.replacement_history ? objectsIn(payload.replacement_history).map(asSent) : [summary],
      );
    }
  }

  end(): void {
    this.#endReply({ isPartial: !this.#usage });
  }

  #readItem(item: JsonObject): void {
    if (isModels(item)) {
      if (this.#usage) this.#endReply();
      this.#items.push(item);
    } else if (isSent(item)) {
      // A reply without a call ends the turn, so a message cuts it short.
      this.#endReply({ isPartial: item.type === "message" && !this.#usage });
      this.transcript.noteResult(asString(item.call_id), textIn(item.output));
      this.transcript.addTurn(item);
    }
  }

  #readEvent({ type, error, message }: JsonObject): void {
    const failure = asString(type === "error" || type === "stream_error" ? message : asObject(error).message);
    if (failure) {
      this.end();
      this.transcript.addError(failure, undefined, this.#time);
    } else if (type === "turn_aborted") this.end();
    else if (type === "task_complete" || type === "turn_complete") this.#endReply({ mayBeEmpty: true });
  }

  #endReply({ isPartial = false, mayBeEmpty = false } = {}): void {
    const [items, usage] = [this.#items, this.#usage];
    [this.#items, this.#usage] = [[], undefined];
    if (items.length === 0 && !(usage && mayBeEmpty)) return;
    const calls = items.flatMap((item) => callOf(item) ?? []);
    const thoughts = items.filter(({ type }) => type === "reasoning");
    const messages = items.filter(({ type }) => type === "message");
    const hidesThinking =
      thoughts.some(({ encrypted_content }) => encrypted_content) ||
      (thoughts.length === 0 && usage?.reasoning_output_tokens);
    this.transcript.addReply({
      content: messages.map(textOf).join(""),
      reasoning: thoughts.map(textOf).join(""),
      calls,
      finishReason: calls.length > 0 ? "tool_calls" : "stop",
      // The rest are calls to tools that the API itself defines.
      isPartial: isPartial || calls.length + thoughts.length + messages.length < items.length,
      promptTokens: countOf(usage?.input_tokens),
      completionTokens: hidesThinking ? undefined : countOf(usage?.output_tokens),
      turns: items,
      time: this.#time,
    });
  }
}

export const codexLog: LogFormat = {
  profile,
  recognises: ({ type, payload }) => RECORD_TYPES.includes(asString(type)) && isObject(payload),
  rejections: {
    name: /^unsupported (?:custom tool )?call: /,
    arguments: /^failed to parse function arguments/,
  },
  createReader: (transcript) => new Reader(transcript),
};
