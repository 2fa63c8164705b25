// One sound exchange in each API, and the archives that hold them.
import { join } from "node:path";
import { Judge } from "../../src/assert/judge.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { judgeExchange } from "../../src/replay/runner.ts";
import { readTraffic } from "../../src/traffic/importers/traffic-files.ts";
import { messageEvents, responseEvents, sse } from "../apis/events.js";
import { brief, scratch } from "../support/cli.js";

/** It has characters of two, three and four bytes, and bytes on which Latin-1 and Windows-1252 differ. */
export const TEXT = "Zürich 東京 € 🌱";

const name = "post_note";
const parameters = { type: "object", properties: { text: { type: "string", enum: [TEXT] } } };
const messages = [{ role: "user", content: "Go." }];
const shared = { model: "m", stream: true };
const chatRequest = { ...shared, messages, tools: [{ type: "function", function: { name, parameters } }] };

export const chunk = (delta, finish_reason = null, index = 0) =>
  `data: ${JSON.stringify({ object: "chat.completion.chunk", choices: [{ index, delta, finish_reason }] })}\n\n`;

export const CALL = {
  id: "c1",
  type: "function",
  function: { name, arguments: JSON.stringify({ text: TEXT }) },
};

const withText = (stream) => stream.replace(/(?<=")hi(?=\\?")/g, TEXT);

const line = (message, done) =>
  `${JSON.stringify({ model: "m", message: { role: "assistant", content: "", ...message }, done })}\n`;

export const SOUND = {
  chat: {
    path: "/v1/chat/completions",
    request: chatRequest,
    type: "text/event-stream",
    reply: `${chunk({ role: "assistant" })}${chunk({ tool_calls: [{ index: 0, ...CALL }] })}${chunk({}, "tool_calls")}data: [DONE]\n\n`,
  },
  messages: {
    path: "/v1/messages",
    request: { ...shared, max_tokens: 99, messages, tools: [{ name, input_schema: parameters }] },
    type: "text/event-stream",
    reply: withText(sse(messageEvents())),
  },
  responses: {
    path: "/v1/responses",
    request: { ...shared, input: "Go.", tools: [{ type: "function", name, parameters }] },
    type: "text/event-stream",
    reply: withText(sse(responseEvents())),
  },
  ollama: {
    path: "/api/chat",
    request: chatRequest,
    type: "application/x-ndjson",
    reply: line({ tool_calls: [{ function: { name, arguments: { text: TEXT } } }] }, false) + line({}, true),
  },
};

export const APIS = Object.keys(SOUND);

const listed = (headers) => Object.entries(headers).map(([key, value]) => ({ name: key, value }));

/** An archive's entry for the sound exchange of an API, with these things changed. */
export function entry(api, changes = {}) {
  const { path, request, type, reply, status = 200, ...more } = { ...SOUND[api], ...changes };
  return {
    request: {
      method: "POST",
      url: `http://localhost:8080${path}`,
      headers: listed(more.requestHeaders ?? {}),
      postData: { mimeType: "application/json", text: JSON.stringify(request), ...more.postData },
      httpVersion: more.requestVersion,
    },
    response: {
      status,
      headers: listed(more.headers ?? {}),
      content: { mimeType: type, text: reply, ...more.content },
      ...more.response,
    },
  };
}

export const archive = (entries, creator = "test") => ({ log: { creator: { name: creator }, entries } });

/** `pass`, the reason for a skip, or the findings. */
export function outcome(result) {
  if (result.status === "skip") return result.reason;
  return result.findings.length > 0 ? brief(result).join(" ") : result.status;
}

export const argumentOf = ({ reply }) => JSON.parse(reply.tool_calls[0].function.arguments).text;

export async function judgeFile(file) {
  const [results, warnings] = [[], []];
  const judge = new Judge(builtinFormats);
  for await (const exchange of readTraffic(file, (warning) => warnings.push(warning)))
    results.push(judgeExchange(exchange, file, judge));
  return { results, outcomes: results.map(outcome), warnings };
}

export const judgeEntries = (entries, creator) =>
  judgeFile(join(scratch({ "t.har": archive(entries, creator) }), "t.har"));

export const outcomesOf = async (...entries) => (await judgeEntries(entries)).outcomes;

/** A zstd frame with one block that is stored as it is. The tests with mitmproxy have really compressed ones. */
export function zstdFrame(text) {
  const content = Buffer.from(text);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38, 0, 0, 0]);
  header.writeUIntLE((content.length << 3) | 1, 6, 3);
  return Buffer.concat([header, content]);
}
