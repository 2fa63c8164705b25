// pi logs one whole message a line, in a form of its own that is the same for every API.
import { pi as profile } from "../../cases/profiles/pi.js";
import type { ToolCall } from "../../core/reply.js";
import { asObject, asString, type JsonObject, objectsIn, stringifyJson } from "../../util/json.js";
import { countOf, type LogFormat, type LogReader, textIn } from "./log-format.js";
import type { Transcript } from "./transcript.js";

const FINISH_REASONS = new Map([
  ["stop", "stop"],
  ["toolUse", "tool_calls"],
  ["length", "length"],
]);

function toCall({ id, name, arguments: values, argumentsError }: JsonObject): ToolCall {
  const unparsed = /\nReceived arguments:\n(.*)/s.exec(asString(argumentsError))?.[1];
  return { id: asString(id), name: asString(name), arguments: unparsed ?? stringifyJson(values ?? {}) };
}

function readReply(transcript: Transcript, message: JsonObject, time: string): void {
  const { content, stopReason, errorMessage, model, usage } = message;
  transcript.fields.model = model;
  if (stopReason === "error") {
    transcript.addError(asString(errorMessage), undefined, time);
    return;
  }
  const { input, output, cacheRead, cacheWrite } = asObject(usage);
  const blocks = objectsIn(content);
  const calls = blocks.filter(({ type }) => type === "toolCall").map(toCall);
  const finishReason = FINISH_REASONS.get(asString(stopReason));
  // A signature is the name of the field that held the thinking, or else thinking that is hidden.
  const hidesThinking = blocks.some(
    ({ thinkingSignature }) => !/^\w{0,30}$/.test(asString(thinkingSignature)),
  );
  transcript.addReply({
    content: textIn(content),
    reasoning: textIn(content, "thinking"),
    calls,
    finishReason: finishReason ?? "stop",
    isPartial: finishReason === undefined,
    promptTokens: countOf(input, cacheRead, cacheWrite),
    completionTokens: hidesThinking ? undefined : countOf(output),
    time,
  });
}

function createReader(transcript: Transcript): LogReader {
  const tools = new Map<string, JsonObject>();
  function readSystem({ content, sections, toolsAdded }: JsonObject): void {
    transcript.systemPrompt ||= [textIn(content), ...Object.values(asObject(sections)).map(asString)]
      .join("\n\n")
      .trim();
    for (const { name, description, parameters } of objectsIn(toolsAdded))
      tools.set(asString(name), { type: "function", function: { name, description, parameters } });
    if (tools.size > 0) transcript.fields.tools = [...tools.values()];
  }
  return {
    read({ type, message: given, summary, timestamp }) {
      const message = asObject(given);
      const { role, toolCallId } = message;
      const content = textIn(message.content);
      if (type === "compaction") transcript.restart([{ role: "user", content: asString(summary) }]);
      else if (role === "assistant") readReply(transcript, message, asString(timestamp));
      else if (role === "system") readSystem(message);
      else if (role === "user") transcript.addTurn({ role, content });
      else if (role === "toolResult") {
        if (message.isError) transcript.noteResult(asString(toolCallId), content);
        transcript.addTurn({ role: "tool", tool_call_id: toolCallId, content });
      }
    },
  };
}

export const piLog: LogFormat = {
  profile,
  recognises: (record) =>
    (record.type === "session" && "cwd" in record) || (record.type === "message" && "parentId" in record),
  rejections: { name: /^Tool .* not found/, arguments: /^(?:Validation failed|Invalid arguments) for tool/ },
  createReader,
};
