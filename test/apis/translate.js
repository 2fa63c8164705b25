// A chat request in the other two APIs, so that one case can be run on all three.
const functions = ({ tools }) => tools?.map((tool) => tool.function);

export const TRANSLATORS = {
  chat: (request) => request,
  messages({ messages, chat_template_kwargs, ...request }) {
    const turn = ({ role, content, reasoning_content: thinking, tool_calls = [], tool_call_id }) =>
      role === "tool"
        ? { role: "user", content: [{ type: "tool_result", tool_use_id: tool_call_id, content }] }
        : {
            role,
            content: [
              ...(thinking ? [{ type: "thinking", thinking }] : []),
              ...(content ? [{ type: "text", text: content }] : []),
              ...tool_calls.map(({ id, function: call }) => ({
                type: "tool_use",
                id,
                name: call.name,
                input: JSON.parse(call.arguments),
              })),
            ],
          };
    return {
      max_tokens: 1000,
      chat_template_kwargs,
      messages: messages.map(turn),
      tools: functions(request)?.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    };
  },
  responses({ messages, ...request }) {
    const items = ({ role, content, reasoning_content: text, tool_calls = [], tool_call_id }) =>
      role === "tool"
        ? [{ type: "function_call_output", call_id: tool_call_id, output: content }]
        : [
            ...(text
              ? [{ type: "reasoning", summary: [], content: [{ type: "reasoning_text", text }] }]
              : []),
            ...(content
              ? [
                  {
                    type: "message",
                    role,
                    content: [{ type: role === "assistant" ? "output_text" : "input_text", text: content }],
                  },
                ]
              : []),
            ...tool_calls.map(({ id, function: call }) => ({ type: "function_call", call_id: id, ...call })),
          ];
    return {
      ...request,
      input: messages.flatMap(items),
      tools: functions(request)?.map((tool) => ({ type: "function", ...tool })),
    };
  },
};
