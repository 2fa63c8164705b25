// Writes a repaired reply of Ollama's /api/chat, whole or as the end of a stream.
import type { Reply, ToolCall } from "../../core/reply.js";
import { withoutAbsent } from "../../core/request.js";
import {
  asArray,
  asObject,
  asString,
  type JsonObject,
  stringifyJson,
  tryParseAsWritten,
} from "../../util/json.js";
import { JSON_LINES } from "../json-lines.js";
import type { EventGist, RepairedReply, ReplyShape, StreamEnding } from "../reply-shape.js";

function readEvent({ message }: JsonObject): EventGist {
  const { content, thinking, tool_calls } = asObject(message);
  return { content: asString(content), reasoning: asString(thinking), calls: asArray(tool_calls).length > 0 };
}

const writeCall = ({ id, name, arguments: text }: ToolCall, index: number): JsonObject =>
  withoutAbsent({
    id: id ?? undefined,
    function: { index, name, arguments: asObject(tryParseAsWritten(text)) },
  });

const writeMessage = ({ content, reasoning, calls }: Omit<Reply, "finishReason">): JsonObject =>
  withoutAbsent({
    role: "assistant",
    content,
    thinking: reasoning || undefined,
    tool_calls: calls.length > 0 ? calls.map(writeCall) : undefined,
  });

const makeEnvelope = ({ model }: JsonObject): JsonObject => ({
  model: asString(model),
  created_at: new Date().toISOString(),
});

function writeWhole(reply: RepairedReply, served: JsonObject, request: JsonObject): JsonObject {
  return withoutAbsent({
    ...makeEnvelope(request),
    prompt_eval_count: reply.promptTokens,
    eval_count: reply.completionTokens,
    ...served,
    message: writeMessage(reply),
    done: true,
    done_reason: reply.finishReason === "length" ? "length" : "stop",
  });
}

function finishStream({ reply, rest, held, request }: StreamEnding): JsonObject[] {
  const closing = held.find(({ done }) => done === true) ?? {};
  return [
    { ...makeEnvelope(request), message: writeMessage({ ...rest, calls: reply.calls }), done: false },
    writeWhole({ ...reply, content: "", reasoning: "", calls: [] }, closing, request),
  ];
}

export const ollamaReplies: ReplyShape = {
  frames: {
    ...JSON_LINES,
    boundary: /\n/,
    write: (line) => `${stringifyJson(line)}\n`,
    end: "",
    // Its clients fail on an empty line, but not on spaces in front of the next.
    filler: " ",
  },
  readEvent,
  writeWhole,
  finishStream,
};
