// The official SDKs, and requests in the manner of the agents that use each API.

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { lastMessage, messageText } from "../../src/core/request.ts";
import { toChat } from "../../src/engines/llama-cpp/chat-conversion.ts";
import { NOTE_REQUEST } from "../support/traffic.js";

export const NOTE = NOTE_REQUEST.tools[0].function;
const CACHED = { cache_control: { type: "ephemeral" } };

export const anthropic = (url, options) =>
  new Anthropic({ baseURL: url, apiKey: "none", maxRetries: 0, ...options });
export const openai = (url, options) =>
  new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", maxRetries: 0, ...options });

let stamp = 10_000;

export const CLIENTS = {
  messages: {
    /** `turns` follow the user's first words. */
    request: (text, turns = [], members = {}) => ({
      model: "scripted",
      max_tokens: 900,
      temperature: 0,
      system: [
        { type: "text", text: `x-anthropic-billing-header: cc_version=2; cch=${stamp++};` },
        { type: "text", text: "Be brief.", ...CACHED },
      ],
      tools: [{ name: NOTE.name, description: NOTE.description, input_schema: NOTE.parameters, ...CACHED }],
      messages: [{ role: "user", content: [{ type: "text", text, ...CACHED }] }, ...turns],
      ...members,
    }),
    whole: (url, request) => anthropic(url).beta.messages.create(request),
    streamed: (url, request) => anthropic(url).messages.stream(request).finalMessage(),
    /** The turns that send a reply back with a result for its call. */
    answer: ({ content }, result) => [
      { role: "assistant", content },
      { role: "user", content: [{ type: "tool_result", tool_use_id: content.at(-1).id, content: result }] },
    ],
  },
  responses: {
    request: (text, turns = [], members = {}) => ({
      model: "scripted",
      temperature: 0,
      store: false,
      instructions: "Be brief.",
      tools: [{ type: "function", strict: false, ...NOTE }, { type: "web_search" }],
      input: [{ type: "message", role: "user", content: [{ type: "input_text", text }] }, ...turns],
      ...members,
    }),
    whole: (url, request) => openai(url).responses.create(request),
    async streamed(url, request) {
      let last;
      for await (const event of await openai(url).responses.create({ ...request, stream: true }))
        last = event;
      return last.response;
    },
    answer: ({ output }, result) => [
      ...output,
      { type: "function_call_output", call_id: output.at(-1).call_id, output: result },
    ],
  },
};

/** The request that makes the scripted model say `output`. `ending` makes a request that ends in a given text. */
export async function cued(model, url, api, ending, output) {
  return ending(messageText(lastMessage(await model.cue(url, toChat(api, ending("Go.")), output))));
}
