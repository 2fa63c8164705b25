export interface ToolCall {
  id: string | null;
  name: string;
  /** JSON text as it was written, which need not be valid. */
  arguments: string;
}

/** What an assistant answered, whichever API or parser it came through. Absent text is "". */
export interface Reply {
  content: string;
  reasoning: string;
  calls: ToolCall[];
  finishReason: string | null;
}

/** A reply in the shape of OpenAI's chat API. */
export interface AssistantMessage {
  role: "assistant";
  content: string | null;
  reasoning_content?: string;
  tool_calls?: { id: string | null; type: "function"; function: { name: string; arguments: string } }[];
}

export function toMessage({ content, reasoning, calls }: Reply): AssistantMessage {
  const message: AssistantMessage = { role: "assistant", content: content || null };
  if (reasoning) message.reasoning_content = reasoning;
  if (calls.length > 0)
    message.tool_calls = calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  return message;
}
