// opencode's export lists messages with their parts. One message of the assistant may hold several steps, each a reply.
import { opencode as profile } from "../../cases/profiles/opencode.js";
import type { ToolCall } from "../../core/reply.js";
import { asObject, asString, type JsonObject, objectsIn, stringifyJson } from "../../util/json.js";
import { countOf, type LogFormat, textIn } from "./log-format.js";
import type { Transcript } from "./transcript.js";

const FINISH_REASONS = new Map([
  ["stop", "stop"],
  ["tool-calls", "tool_calls"],
  ["length", "length"],
]);

const ofType = (parts: JsonObject[], wanted: string): JsonObject[] =>
  parts.filter(({ type }) => type === wanted);

/** opencode turns a call that it cannot read into one to its tool `invalid`, whose arguments say what was wrong. */
function readToolPart({ tool, callID, state }: JsonObject): { call: ToolCall; result: string } {
  const { input, output, error } = asObject(state);
  const id = asString(callID);
  if (tool !== "invalid")
    return {
      call: { id, name: asString(tool), arguments: stringifyJson(input ?? {}) },
      result: asString(output ?? error),
    };
  const result = asString(asObject(input).error);
  const written = /failed: (?:Text|Value): (.*)\.\nError message:/s.exec(result)?.[1] ?? "{}";
  return { call: { id, name: asString(asObject(input).tool), arguments: written }, result };
}

function splitIntoSteps(parts: JsonObject[]): JsonObject[][] {
  const steps: JsonObject[][] = [];
  for (const part of parts) {
    if (part.type === "step-start" || steps.length === 0) steps.push([]);
    steps.at(-1)?.push(part);
  }
  return steps;
}

function readStep(transcript: Transcript, parts: JsonObject[], time: string | undefined): void {
  const [{ reason, tokens } = {}] = ofType(parts, "step-finish");
  const { input, output, cache } = asObject(tokens);
  const answered = ofType(parts, "tool").map(readToolPart);
  const [content, reasoning] = [textIn(ofType(parts, "text")), textIn(ofType(parts, "reasoning"))];
  if (!reason && !content && !reasoning && answered.length === 0) return;
  const finishReason = FINISH_REASONS.get(asString(reason));
  transcript.addReply({
    content,
    reasoning,
    calls: answered.map(({ call }) => call),
    finishReason: finishReason ?? "stop",
    isPartial: finishReason === undefined,
    promptTokens: countOf(input, asObject(cache).read, asObject(cache).write),
    completionTokens: asObject(tokens).reasoning ? undefined : countOf(output),
    time,
  });
  for (const { call, result } of answered) {
    transcript.noteResult(call.id ?? "", result);
    transcript.addTurn({ role: "tool", tool_call_id: call.id, content: result });
  }
}

function readMessage(transcript: Transcript, { info, parts: given }: JsonObject): void {
  const { role, modelID, error, summary, time: times } = asObject(info);
  const parts = objectsIn(given);
  const text = textIn(ofType(parts, "text"));
  if (role === "user") transcript.addTurn({ role, content: text });
  if (role !== "assistant") return;
  transcript.fields.model = modelID;
  const time = new Date(countOf(asObject(times).created) ?? Number.NaN).toJSON() ?? undefined;
  if (summary === true && text) transcript.restart([{ role: "user", content: text }]);
  else for (const step of splitIntoSteps(parts)) readStep(transcript, step, time);
  const { name, data } = asObject(error);
  if (!name || name === "MessageAbortedError") return;
  const { responseBody, message, statusCode } = asObject(data);
  transcript.addError(
    asString(responseBody) || asString(message) || asString(name),
    countOf(statusCode),
    time,
  );
}

/** Where the messages come first, the export's own `info` may lie too far on. */
function isExport({ info, messages }: JsonObject): boolean {
  const sessionId = asObject(info).id ?? asObject(objectsIn(messages)[0]?.info).sessionID;
  return asString(sessionId).startsWith("ses_");
}

export const opencodeLog: LogFormat = {
  profile,
  recognises: isExport,
  listName: "messages",
  rejections: {
    name: /^Model tried to call unavailable tool/,
    arguments: /^(?:Error: )?The \S+ tool was called with invalid arguments|^Invalid input for tool/,
  },
  createReader: (transcript) => ({ read: (message) => readMessage(transcript, message) }),
};
