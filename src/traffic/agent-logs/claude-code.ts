// Claude Code writes a line for each block of a reply, and may write a call's result before the reply's next block.
import { findBlocks } from "../../apis/messages/request.js";
import { claudeCode as profile } from "../../cases/profiles/claude-code.js";
import type { ToolCall } from "../../core/reply.js";
import { asObject, asString, type Json, type JsonObject, objectsIn, stringifyJson } from "../../util/json.js";
import { countOf, type LogFormat, type LogReader, textIn } from "./log-format.js";
import type { Transcript } from "./transcript.js";

const FINISH_REASONS = new Map([
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
]);

/** Claude Code logs this for a text block that came empty. */
const NO_CONTENT = "(no content)";

/** It logs no line for a reply with no block at all, but then sends this. */
const AFTER_EMPTY_REPLY = /^\[Your previous response had no visible output/;

function toCall({ id, name, input }: JsonObject): ToolCall {
  const { raw } = asObject(asObject(input).__unparsedToolInput);
  return {
    id: asString(id),
    name: asString(name),
    arguments: typeof raw === "string" ? raw : stringifyJson(input ?? {}),
  };
}

class Reader implements LogReader {
  #open: { key: string; record: JsonObject; blocks: JsonObject[]; later: JsonObject[] } | undefined;
  /** Older releases mix the lines of sub-agents into the log. Newer ones give each a log of its own. */
  #isSidechain: Json | undefined;
  /** That of the requests with tools. Others ask for a title and the like. */
  #shapeHash: Json | undefined;

  constructor(readonly transcript: Transcript) {}

  read(record: JsonObject): void {
    const { type, subtype, isSidechain, shape, shapeHash, params } = record;
    this.#isSidechain ??= isSidechain;
    if (isSidechain !== undefined && isSidechain !== this.#isSidechain) return;
    const { fields } = this.transcript;
    if (type === "assistant") this.#readAssistant(record);
    else if (type === "user") this.#readUser(record);
    else if (type === "api-request" && shapeHash === this.#shapeHash)
      fields.max_tokens = asObject(params).max_tokens;
    else if (type === "api-request-shape" && objectsIn(asObject(shape).tools).length > 0) {
      this.end();
      this.#shapeHash = shapeHash;
      Object.assign(fields, { system: asObject(shape).system, tools: asObject(shape).tools });
    } else if (record.renderedRole === "system")
      this.#addTurn({ role: "system", content: textIn(record.rendered, "content") });
    else if (subtype === "api_error") this.#readError(record, asObject(record.error));
    else if (subtype === "compact_boundary") {
      this.end();
      this.transcript.restart();
    }
  }

  end(): void {
    if (!this.#open) return;
    const { record, blocks, later } = this.#open;
    this.#open = undefined;
    const { stop_reason, usage, model } = asObject(record.message);
    const counts = asObject(usage);
    const finishReason = FINISH_REASONS.get(asString(stop_reason));
    const calls = findBlocks(blocks, "tool_use").map(toCall);
    const [content, reasoning] = [textIn(blocks), textIn(blocks, "thinking")];
    const hidesThinking = findBlocks(blocks, "thinking", "redacted_thinking").some(
      ({ signature, data }) => signature || data,
    );
    this.transcript.fields.model = model;
    this.transcript.addReply({
      content: content === NO_CONTENT ? "" : content,
      reasoning,
      calls,
      finishReason: finishReason ?? (calls.length > 0 ? "tool_calls" : "stop"),
      isPartial: finishReason === undefined,
      promptTokens: countOf(
        counts.input_tokens,
        counts.cache_read_input_tokens,
        counts.cache_creation_input_tokens,
      ),
      completionTokens: hidesThinking ? undefined : countOf(counts.output_tokens),
      turns: [{ role: "assistant", content: blocks }],
      time: asString(record.timestamp),
    });
    for (const turn of later) this.#addTurn(turn);
  }

  #addTurn(turn: JsonObject): void {
    if (this.#open) {
      this.#open.later.push(turn);
      return;
    }
    for (const { tool_use_id, content } of findBlocks(turn.content, "tool_result"))
      this.transcript.noteResult(asString(tool_use_id), textIn(content));
    this.transcript.addTurn(turn);
  }

  #readUser({ message, isMeta, timestamp }: JsonObject): void {
    const { content } = asObject(message);
    const hasLoggedReply = this.#open?.later.every(({ role }) => role !== "user");
    if (isMeta && !hasLoggedReply && AFTER_EMPTY_REPLY.test(textIn(content))) {
      this.end();
      this.transcript.addReply({
        content: "",
        reasoning: "",
        calls: [],
        finishReason: "stop",
        turns: [],
        time: asString(timestamp),
      });
    }
    this.#addTurn({ role: "user", content });
  }

  #readAssistant(record: JsonObject): void {
    const { id, model, content } = asObject(record.message);
    if (record.isApiErrorMessage) {
      const message = asObject(record.apiErrorParams).server_message ?? textIn(content);
      this.#readError(record, { message, status: record.apiErrorStatus });
    }
    if (record.isApiErrorMessage || model === "<synthetic>") return;
    const key = stringifyJson([id, record.requestRef ?? record.requestId]);
    // Some servers give every reply the same id.
    if (key !== this.#open?.key || record.apiBlockIndex === 0) this.end();
    this.#open ??= { key, record, blocks: [], later: [] };
    this.#open.record = record;
    this.#open.blocks.push(
      ...(typeof content === "string" ? [{ type: "text", text: content }] : objectsIn(content)),
    );
  }

  #readError({ timestamp }: JsonObject, { message, error, status }: JsonObject): void {
    this.end();
    const text = asString(message) || (error ? stringifyJson(error) : "");
    if (text) this.transcript.addError(text, countOf(status), asString(timestamp));
  }
}

export const claudeCodeLog: LogFormat = {
  profile,
  recognises: (record) =>
    "parentUuid" in record || "isSidechain" in record || ("sessionId" in record && "type" in record),
  rejections: {
    name: /^(?:<tool_use_error>)?Error: No such tool available/,
    arguments: /^(?:<tool_use_error>)?InputValidationError/,
  },
  createReader: (transcript) => new Reader(transcript),
};
