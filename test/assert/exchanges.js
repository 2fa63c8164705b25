// Recorded exchanges for tests of the rules that follow a conversation. They go through the real decoders.
import { Judge } from "../../src/assert/judge.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { judgeExchange } from "../../src/replay/runner.ts";
import { brief } from "../support/cli.js";

export const tool = (name, properties = { path: { type: "string" } }) => ({
  type: "function",
  function: { name, parameters: { type: "object", properties } },
});
export const TOOLS = [tool("read"), tool("write"), tool("wait_for_job")];

export const system = (content) => ({ role: "system", content });
export const user = (content) => ({ role: "user", content });
export const call = (id, name = "read", args = { path: "a" }) => ({
  id,
  type: "function",
  function: { name, arguments: JSON.stringify(args) },
});
export const calling = (...tool_calls) => ({ role: "assistant", content: "", tool_calls });
export const answer = (content) => ({ role: "assistant", content });
export const result = (tool_call_id, content = "ok") => ({ role: "tool", tool_call_id, content });

export const usage = (prompt_tokens, completion_tokens = 10, cached_tokens = undefined) => ({
  usage: { prompt_tokens, completion_tokens, prompt_tokens_details: { cached_tokens } },
});

function replyBody({ reply = answer("Done."), finish, error, envelope }) {
  if (error) return { error: { message: error } };
  const finish_reason = finish ?? (reply.tool_calls ? "tool_calls" : "stop");
  return { choices: [{ index: 0, message: reply, finish_reason }], ...envelope };
}

export function exchange(fields, number = 1) {
  const { messages = [user("Go.")], request, error, status = error ? 400 : 200, raw, prompt } = fields;
  const { path = "/v1/chat/completions", body = replyBody(fields), stream, ending = "complete" } = fields;
  const { template, contextSize } = fields;
  const props = { chat_template: template, default_generation_settings: { n_ctx: contextSize } };
  return {
    id: `t#${number}`,
    number,
    path,
    request: { headers: {}, body: Buffer.from(JSON.stringify({ messages, tools: TOOLS, ...request })) },
    response: {
      status,
      headers: { "content-type": stream ? "text/event-stream" : "application/json" },
      body: Buffer.from(stream ?? JSON.stringify(body)),
      chunks: [],
    },
    ending,
    raw:
      raw === undefined ? undefined : { text: raw, source: "log", tokens: Array(fields.tokens ?? 0).fill(1) },
    prompt,
    server: template || contextSize ? { props } : undefined,
  };
}

/** The results of exchanges that follow one another in a recording. */
export function judgeAll(exchanges, levels = {}) {
  const judge = new Judge(builtinFormats, new Map(Object.entries(levels)));
  return exchanges.map((fields, index) => judgeExchange(exchange(fields, index + 1), "t", judge));
}

export const judgeLast = (...exchanges) => judgeAll(exchanges).at(-1);

export const lastBrief = (...exchanges) => brief(judgeLast(...exchanges));
