// One conversation in each of the three APIs, sent and read through the official SDKs.
import { lastMessage, messageText } from "../../src/core/request.ts";
import { anthropic, CLIENTS, NOTE, openai } from "../apis/clients.js";

export const APIS = ["chat", "messages", "responses"];
export const user = (content) => ({ role: "user", content });

const joined = (parts, type, field) =>
  parts
    .filter((part) => part.type === type)
    .map((part) => part[field])
    .join("");

/**
 * `read` gives a reply in one form for all three. `sendBack` gives the turns that return a reply's first call with a
 * result, as a client does that drops the reasoning. `sendWhole` returns the reply as the SDK gave it.
 */
export const SDKS = {
  chat: {
    request: (messages, tools = [NOTE]) => ({
      model: "scripted",
      temperature: 0,
      max_tokens: 300,
      messages,
      tools: tools.map((tool) => ({ type: "function", function: tool })),
    }),
    whole: (url, request) => openai(url).chat.completions.create(request),
    streamed: (url, request) => openai(url).chat.completions.stream(request).finalChatCompletion(),
    read: ({ choices: [{ message, finish_reason }] }) => ({
      content: message.content ?? "",
      calls: (message.tool_calls ?? []).map(({ id, function: call }) => ({
        id,
        name: call.name,
        input: JSON.parse(call.arguments),
      })),
      ended: ["stop", "tool_calls"].includes(finish_reason),
    }),
    sendBack: ({ id, name, input }, content) => [
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
      },
      { role: "tool", tool_call_id: id, content },
    ],
    sendWhole: ({ choices: [{ message }] }, content) => [
      message,
      { role: "tool", tool_call_id: message.tool_calls[0].id, content },
    ],
    format: (schema) => ({ response_format: { type: "json_schema", json_schema: { name: "a", schema } } }),
  },
  messages: {
    request: (messages, tools = [NOTE]) => ({
      model: "scripted",
      temperature: 0,
      max_tokens: 300,
      messages,
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    }),
    whole: (url, request) => anthropic(url).messages.create(request),
    streamed: (url, request) => anthropic(url).messages.stream(request).finalMessage(),
    read: ({ content, stop_reason }) => ({
      content: joined(content, "text", "text"),
      calls: content
        .filter(({ type }) => type === "tool_use")
        .map(({ id, name, input }) => ({ id, name, input })),
      ended: ["end_turn", "tool_use"].includes(stop_reason),
    }),
    sendBack: (call, content) => [
      { role: "assistant", content: [{ type: "tool_use", ...call }] },
      user([{ type: "tool_result", tool_use_id: call.id, content }]),
    ],
    sendWhole: CLIENTS.messages.answer,
    format: (schema) => ({ output_config: { format: { type: "json_schema", schema } } }),
  },
  responses: {
    request: (input, tools = [NOTE]) => ({
      model: "scripted",
      temperature: 0,
      max_output_tokens: 300,
      input,
      tools: tools.map((tool) => ({ type: "function", strict: false, ...tool })),
    }),
    whole: (url, request) => openai(url).responses.create(request),
    streamed: (url, request) => openai(url).responses.stream(request).finalResponse(),
    /** The stream helper cannot read llama-server's own events, so a client of that server reads them itself. */
    events: CLIENTS.responses.streamed,
    read: ({ output, status }) => ({
      content: joined(
        output.flatMap(({ content }) => content ?? []),
        "output_text",
        "text",
      ),
      calls: output
        .filter(({ type }) => type === "function_call")
        .map(({ call_id, name, arguments: text }) => ({ id: call_id, name, input: JSON.parse(text) })),
      ended: status === "completed",
    }),
    sendBack: ({ id, name, input }, output) => [
      { type: "function_call", call_id: id, name, arguments: JSON.stringify(input) },
      { type: "function_call_output", call_id: id, output },
    ],
    sendWhole: CLIENTS.responses.answer,
    format: (schema) => ({ text: { format: { type: "json_schema", name: "a", schema } } }),
  },
};

/** The text with which a conversation must end for the scripted model to say `output`. */
export async function cueFor(model, url, output, members) {
  const request = { ...SDKS.chat.request([user("Go.")]), ...members };
  return messageText(lastMessage(await model.cue(url, request, output)));
}

export const ask = async (api, url, request, mode = "whole") =>
  SDKS[api].read(await SDKS[api][mode](url, request));

export const askBothWays = async (api, url, request, streamed = "streamed") => [
  await ask(api, url, request, "whole"),
  await ask(api, url, request, streamed),
];
