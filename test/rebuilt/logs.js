// Logs in the form in which each agent writes them, with words of our own.
// A step is a reply, with the agent's answers to its calls, or an error.
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const TASK = "Read a.txt";

function claudeCode(steps, cwd) {
  const record = (type, message, rest) => ({
    parentUuid: null,
    isSidechain: false,
    type,
    message,
    cwd,
    sessionId: "s",
    ...rest,
  });
  const write = ({ id, text, calls = [], error, stopped }) => {
    if (error)
      return record(
        "assistant",
        { model: "<synthetic>", content: [{ type: "text", text: `API Error: ${error}` }] },
        { isApiErrorMessage: true },
      );
    const stop_reason = stopped ? null : calls.length > 0 ? "tool_use" : "end_turn";
    const block = (content) =>
      record("assistant", { id: `msg_${id}`, model: "m", content: [content], stop_reason });
    return [
      ...(text === undefined ? [] : [block({ type: "text", text })]),
      ...calls.flatMap(({ name, values, result }, at) => [
        block({ type: "tool_use", id: `${id}_${at}`, name, input: values }),
        record("user", {
          role: "user",
          content: [{ type: "tool_result", tool_use_id: `${id}_${at}`, content: result }],
        }),
      ]),
    ];
  };
  return lines([record("user", { role: "user", content: TASK }), ...steps.flatMap(write)]);
}

function codex(steps, cwd) {
  const record = (type, payload) => ({ timestamp: "2026-03-02T10:00:00.000Z", type, payload });
  const item = (payload) => record("response_item", payload);
  const write = ({ id, text, calls = [], error, stopped }) => {
    if (error)
      return record("event_msg", { type: "task_complete", error: { message: `unexpected status ${error}` } });
    return [
      ...(text === undefined
        ? []
        : [item({ type: "message", role: "assistant", content: [{ type: "output_text", text }] })]),
      ...calls.map(({ name, values }, at) =>
        item({ type: "function_call", call_id: `${id}_${at}`, name, arguments: JSON.stringify(values) }),
      ),
      ...calls.map(({ result }, at) =>
        item({ type: "function_call_output", call_id: `${id}_${at}`, output: result }),
      ),
      ...(calls.length > 0
        ? []
        : [record("event_msg", { type: stopped ? "turn_aborted" : "task_complete" })]),
    ];
  };
  const task = item({ type: "message", role: "user", content: [{ type: "input_text", text: TASK }] });
  return lines([record("session_meta", { cwd }), task, ...steps.flatMap(write)]);
}

function pi(steps, cwd) {
  const record = (message) => ({ type: "message", id: "a", parentId: null, message });
  const write = ({ id, text = "", calls = [], error, stopped }) => {
    if (error) return record({ role: "assistant", content: [], stopReason: "error", errorMessage: error });
    const content = [
      { type: "text", text },
      ...calls.map(({ name, values }, at) => ({
        type: "toolCall",
        id: `${id}_${at}`,
        name,
        arguments: values,
      })),
    ];
    return [
      record({
        role: "assistant",
        content,
        stopReason: stopped ? "aborted" : calls.length > 0 ? "toolUse" : "stop",
      }),
      ...calls.map(({ result, isError }, at) =>
        record({
          role: "toolResult",
          toolCallId: `${id}_${at}`,
          content: [{ type: "text", text: result }],
          isError,
        }),
      ),
    ];
  };
  return lines([
    { type: "session", version: 3, cwd },
    record({ role: "user", content: TASK }),
    ...steps.flatMap(write),
  ]);
}

function opencode(steps) {
  const write = ({ id, text = "", calls = [], error, stopped }) => {
    if (error)
      return {
        info: { role: "assistant", error: { name: "APIError", data: { message: error } } },
        parts: [],
      };
    const parts = [
      { type: "step-start" },
      { type: "text", text },
      ...calls.map(({ name, values, result }, at) => ({
        type: "tool",
        tool: name,
        callID: `${id}_${at}`,
        state: { input: values, output: result },
      })),
      ...(stopped ? [] : [{ type: "step-finish", reason: calls.length > 0 ? "tool-calls" : "stop" }]),
    ];
    return { info: { role: "assistant" }, parts };
  };
  const task = { info: { role: "user" }, parts: [{ type: "text", text: TASK }] };
  return JSON.stringify({ info: { id: "ses_1" }, messages: [task, ...steps.map(write)] }, null, 2);
}

const numbering =
  (write) =>
  (steps, cwd = "/shop") =>
    write(
      steps.map((step, at) => ({ id: `call${at}`, ...step })),
      cwd,
    );

/** `unknown` and `invalid` are how the agent begins its answer to a call that it rejects. */
export const AGENTS = {
  "claude-code": {
    file: "log.jsonl",
    write: numbering(claudeCode),
    read: ["Read", "file_path"],
    unknown: "<tool_use_error>Error: No such tool available: fetch",
    invalid: "<tool_use_error>InputValidationError: ",
  },
  codex: {
    file: "log.jsonl",
    write: numbering(codex),
    read: ["exec_command", "cmd"],
    unknown: "unsupported call: fetch",
    invalid: "failed to parse function arguments: ",
  },
  pi: {
    file: "log.jsonl",
    write: numbering(pi),
    read: ["read", "path"],
    unknown: "Tool fetch not found",
    invalid: "Validation failed for tool ",
  },
  opencode: {
    file: "log.json",
    write: numbering(opencode),
    read: ["read", "filePath"],
    unknown: "Model tried to call unavailable tool 'fetch'",
    invalid: "The read tool was called with invalid arguments",
  },
};

export const leftAsText = ([name, key]) => ({
  text: `<tool_call>\n<function=${name}>\n<parameter=${key}>\na.txt\n</parameter>\n</function>\n</tool_call>`,
});
