// A server with no engine behind it, which answers as a good model would.
import { startGateway } from "./support.js";

const CALLS = {
  read: { path: "/project/start.txt" },
  edit: { path: "/project/total.py", edits: [{ oldText: "a", newText: "b" }] },
};
export const refusal = (message) => [400, { error: { message } }];
export const countTokens = ({ messages, tools = [] }) =>
  Math.ceil(JSON.stringify([messages, tools]).length / 4);

/** Calls the first tool of each request. `refuse` may give an error in place of that. */
export function startStandIn({
  refuse = () => undefined,
  reasoning_content,
  count = countTokens,
  gateway,
  loses = () => false,
  blanks = () => false,
  leavesCallInText = false,
} = {}) {
  function answer(request, response) {
    const name = loses(request) ? undefined : request.tools?.[0].function.name;
    const call = {
      index: 0,
      id: "call00009",
      type: "function",
      function: { name, arguments: JSON.stringify(blanks(request) ? {} : CALLS[name]) },
    };
    const isParsed = name && !leavesCallInText;
    const written = `<tool_call>\n${JSON.stringify({ name, arguments: CALLS[name] })}\n</tool_call>`;
    const message = {
      role: "assistant",
      reasoning_content,
      ...(isParsed ? { tool_calls: [call] } : { content: name ? written : "Hi" }),
    };
    const finish_reason = isParsed ? "tool_calls" : "stop";
    const usage = { prompt_tokens: count(request), completion_tokens: 1 };
    if (refuse(request) || !request.stream)
      return refuse(request) ?? [200, { choices: [{ message, finish_reason }], usage }];
    const chunk = JSON.stringify({ choices: [{ index: 0, delta: message, finish_reason }] });
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
    return "answered";
  }
  return startGateway("", { answer, ...gateway });
}
