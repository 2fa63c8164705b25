// Texts in the shapes that people post, written for these tests. Each has the rules and layers that it should get.
const json = JSON.stringify;
const QWEN_CALL =
  "<tool_call>\n<function=list_dir>\n<parameter=path>\nsrc\n</parameter>\n</function>\n</tool_call>";
const HERMES_CALL = '<tool_call>\n{"name": "list_dir", "arguments": {"path": "src"}}\n</tool_call>';
const PARAMETERS = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const REQUEST = {
  model: "m",
  messages: [{ role: "user", content: "What's in src?" }],
  tools: [{ type: "function", function: { name: "list_dir", parameters: PARAMETERS } }],
};
const call = (text, name = "list_dir") => ({
  id: "call_1",
  type: "function",
  function: { name, arguments: text },
});
const reply = (message, finish_reason = "stop") => ({
  id: "chatcmpl-1",
  object: "chat.completion",
  choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }],
});
const called = (text, name) => reply({ content: null, tool_calls: [call(text, name)] }, "tool_calls");
const chunk = (delta, finish_reason = null) =>
  `data: ${json({ object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] })}`;
const START = chunk({ role: "assistant", tool_calls: [{ index: 0, ...call("") }] });
const piece = (text) => chunk({ tool_calls: [{ index: 0, function: { arguments: text } }] });
const END = chunk({}, "tool_calls");
const lines = (...texts) => texts.join("\n");
const event = (data) => `event: ${data.type}\ndata: ${json(data)}\n`;
const URL = "http://localhost:8080/v1/chat/completions";

export const FAULTY = {
  "an answer in a Markdown fence": [
    lines("It prints this and stops:", "", "```xml", QWEN_CALL, "```"),
    "call-in-content/unknown",
  ],
  "an answer in a Markdown quotation": [
    lines("I get:", HERMES_CALL.replace(/^/gm, "> ")),
    "call-in-content/unknown",
  ],
  "an answer under an agent's bullet": [
    lines("❯ what is in src", "", "⏺ I will look.", "", QWEN_CALL.replace(/^/gm, "    ")),
    "call-in-content/unknown",
  ],
  "an answer in a box": [
    lines("╭──────╮", QWEN_CALL.replace(/^(.*)$/gm, "│ $1   │"), "╰──────╯"),
    "call-in-content/unknown",
  ],
  "an answer that is only JSON": [
    '{"name": "list_dir", "parameters": {"path": "src"}}',
    "call-in-content/unknown",
  ],
  "a JSON call after a sentence": [
    lines("The model answers with:", "```json", '{"name": "list_dir", "arguments": {"path": "src"}}', "```"),
    "call-in-content/unknown",
  ],
  "a call without its opener": [QWEN_CALL.replace("<tool_call>\n", ""), "call-in-content/unknown"],
  "Harmony's channels": [
    '<|channel|>commentary to=functions.list_dir <|constrain|>json<|message|>{"path":"src"}',
    "call-in-content/unknown",
  ],
  "a lone closing think tag": [
    "assistant: They want a list.\n</think>\n\nHere it is.",
    "reasoning-in-content/unknown",
  ],
  "a reply's JSON, indented": [json(reply({ content: HERMES_CALL }), null, 2), "call-in-content/unknown"],
  "a reply that is cut off": [json(reply({ content: QWEN_CALL })).slice(0, -30), "call-in-content/unknown"],
  "a reply with parts left out": [
    `{"id": "chatcmpl-1", ..., "choices": [{"message": {"role": "assistant", "content": ${json(HERMES_CALL)}}, ...}]}`,
    "call-in-content/unknown",
  ],
  "a reply of Ollama's own API": [
    json({ model: "m", message: { role: "assistant", content: QWEN_CALL }, done: true, done_reason: "stop" }),
    "call-in-content/unknown",
  ],
  "a reply with broken arguments": [
    json(called('{"path":"src"}{"path":"src"}')),
    "arguments-invalid-json/unknown",
  ],
  "Python's repr of a reply": [
    `ChatCompletion(id='chatcmpl-1', choices=[Choice(finish_reason='stop', index=0, logprobs=None, message=ChatCompletionMessage(content='${HERMES_CALL.replaceAll("\n", "\\n")}', refusal=None, role='assistant', tool_calls=[]))], object='chat.completion')`,
    "call-in-content/unknown",
  ],
  "Node's print of a message": [
    lines(
      "{",
      "  role: 'assistant',",
      "  content: '<tool_call>\\n' +",
      `    '{"name": "list_dir", "arguments": {}}\\n' +`,
      "    '</tool_call>'",
      "}",
    ),
    "call-in-content/unknown",
  ],
  "a dump with a log's prefixes": [
    lines(START, piece('{"path":'), piece('"src"'), END, "data: [DONE]").replace(
      /^/gm,
      "2026-03-02 10:00:01 DEBUG [http] ",
    ),
    "arguments-invalid-json/unknown",
  ],
  "the middle of a dump": [
    lines("...", ...QWEN_CALL.split(/(?<=\n)/).map((content) => chunk({ content })), "..."),
    "call-in-content/unknown",
  ],
  "a dump that ends in an error": [
    lines(START, 'data: {"error":{"code":500,"message":"Invalid diff: now finding less tool calls!"}}'),
    "stream-error/server",
  ],
  "a dump of the Messages API": [
    lines(
      event({
        type: "message_start",
        message: { type: "message", role: "assistant", content: [], usage: {} },
      }),
      event({ type: "content_block_start", index: 0, content_block: { type: "text", text: "" } }),
      event({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text: QWEN_CALL } }),
    ),
    "call-in-content/unknown",
  ],
  "curl with a reply that breaks its schema": [
    lines(
      `curl -s ${URL} \\`,
      `  -d '${json(REQUEST).replace("'", "'\\''")}' | jq`,
      json(called('{"dir":"src"}'), null, 2),
    ),
    "arguments-schema/unknown",
  ],
  "curl in PowerShell": [
    lines(
      `PS C:\\> curl.exe ${URL} \``,
      `  -d '${json({ ...REQUEST, messages: [{ role: "user", content: "Hi" }] }).replaceAll('"', '\\"')}'`,
      json(called("{}", "ls")),
    ),
    "unknown-tool/unknown",
  ],
  "curl in cmd": [
    lines(`C:\\>curl ${URL} ^`, ` -d ${json(json(REQUEST))}`, json(called("{}", "ls"))),
    "unknown-tool/unknown",
  ],
  "curl with a here-document and an error": [
    lines(
      `curl -i ${URL} -d @- <<'END'`,
      json(REQUEST, null, 1),
      "END",
      "HTTP/1.1 500 Internal Server Error",
      "Server: llama.cpp",
      "",
      '{"error":{"message":"tools param requires --jinja flag"}}',
    ),
    "server-error/server",
  ],
  "a Python traceback": [
    lines(
      "Traceback (most recent call last):",
      '  File "agent.py", line 9, in <module>',
      "    raise self._make_status_error_from_response(err.response) from None",
      `openai.BadRequestError: Error code: 400 - {'object': 'error', 'message': '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', 'param': None, 'code': 400}`,
    ),
    "request-refused/server",
  ],
  "an error of Ollama's Python client": [
    "ollama._types.ResponseError: registry.ollama.ai/library/tiny:latest does not support tools (status code: 400)",
    "request-refused/server",
  ],
  "an error through LiteLLM": [
    "litellm.BadRequestError: OpenAIException - request (40112 tokens) exceeds the available context size (32768 tokens), try increasing it. Received Model Group=local",
    "context-overflow/server",
  ],
  "an error that the terminal has wrapped": [
    lines(
      '  ⎿  API Error: 500 {"error":{"code":500,"message":"Jinja Exception: System message',
      '     must be at the beginning.","type":"server_error"}}',
    ),
    "server-error/template",
  ],
  "an error that is cut off": [
    '■ unexpected status 400 Bad Request: {"error":{"code":400,"message":"the request exceeds the available context size, try incr',
    "context-overflow/server",
  ],
  "an error in colour, again and again": [
    "\u001b[91mError:\u001b[0m error parsing tool call: raw='{\"path\":', err=unexpected end of JSON input\r\n".repeat(
      3,
    ),
    "server-error/unknown",
  ],
  "an error in llama-server's log": [
    lines(
      "srv  params_from_: Chat format: peg-native",
      'srv    operator(): got exception: {"error":{"code":500,"message":"Jinja Exception: System message must be at the beginning.","type":"server_error"}}',
      "srv  log_server_r: done request: POST /v1/messages 127.0.0.1 500",
    ),
    "server-error/template",
  ],
  "an error in Ollama's log": [
    'time=2026-03-02T10:00:01.000Z level=WARN source=qwen3coder.go:64 msg="qwen tool call parsing failed" error="XML syntax error on line 3: element <parameter> closed by </function>"',
    "server-error/unknown",
  ],
  "a cut prompt in Ollama's log": [
    'time=2026-03-02T10:00:01.000Z level=WARN source=runner.go:187 msg="truncating input prompt" limit=4096 prompt=17210 keep=4 new=4096',
    "context-overflow/server",
  ],
  "an error in a container's log": [
    "vllm-1  | (APIServer pid=1) ERROR 03-02 10:00:01 [serving_chat.py:251] ValueError: This model's maximum context length is 8192 tokens. However, your request has 9001 input tokens.",
    "context-overflow/server",
  ],
  "a template's error in a traceback": [
    lines(
      "    raise jinja2.exceptions.TemplateError(message)",
      "jinja2.exceptions.TemplateError: Conversation roles must alternate user/assistant",
    ),
    "server-error/template",
  ],
  "an error in an editor's log": [
    "2026-03-02T10:00:01+01:00 ERROR [agent] The turn ended: XML syntax error on line 2: unexpected end element",
    "server-error/unknown",
  ],
  "a template's refusal in LM Studio's words": [
    'Error rendering prompt with jinja template: "System message must be at the beginning.".',
    "server-error/template",
  ],
  "a template that misses the question, which may have been cut": [
    'Error rendering prompt with jinja template: "No user query found in messages.".',
    "server-error/unknown",
  ],
  "a failure of LM Studio's own Jinja engine": [
    'Error rendering prompt with jinja template: "Cannot call something that is not a function".',
    "server-error/unknown",
  ],
  "an error in LM Studio's log": [
    lines(
      "2026-03-02 10:00:01 [ERROR]",
      'Error rendering prompt with jinja template: "Unknown filter: safe".',
    ),
    "server-error/unknown",
  ],
};

/** None of these proves a fault. */
export const HARMLESS = {
  "a sound reply": json(called('{"path":"src"}'), null, 2),
  "a sound reply that is cut inside its arguments": json(called('{"path":"src"}')).replace(/src.*/, ""),
  "a sound dump": lines(START, piece('{"path":'), piece('"src"}'), END, "data: [DONE]"),
  "a sound dump without its last line": lines(START, piece('{"path":'), piece('"src"}'), END),
  "the start of a sound dump": lines(START, piece('{"path":')),
  "the end of a sound dump": lines(piece('"src"}'), END, "data: [DONE]"),
  "a sound dump with lines left out": lines(START, piece('{"path":'), "[...]", END, "data: [DONE]"),
  "a request alone": `curl ${URL} -d ${json(json(REQUEST))}`,
  "a question about markup":
    "Should the model write `<tool_call>` or `[TOOL_CALLS]`? Mine uses the <tool_call> tag.",
  "a rendered prompt": lines("<|im_start|>system", "<tools></tools>", HERMES_CALL, "<|im_end|>"),
  "a program that looks for markup": 'if "<tool_call>" in text:\n    raise ValueError("template failed")',
  "a sound server's log": lines(
    "main: chat template, chat_template: none",
    "srv  params_from_: Chat format: Hermes 2 Pro",
    "slot launch_slot_: id  0 | task 400 | processing task",
    "slot update_slots: id  0 | task 400 | grammar is lazy, n_tokens = 500",
  ),
  "a server that is not running": "API Error: Connection error.\nTypeError: fetch failed",
  "a wrong key": 'API Error: 401 {"error":{"message":"Invalid API Key","type":"authentication_error"}}',
  "another program's error":
    "Error: ENOENT: no such file or directory, open 'template.html'\n    at open (node:fs:448:20)",
  "a compiler's error":
    "error: could not compile `grammar` due to 2 previous errors\nerror[E0433]: failed to resolve template",
  "a manual": "- Built-in JSON Schema conversion\n`cut`: true if the context size was exceeded",
  "a table of numbers": "0, 0, 0, 0\n".repeat(300),
  nothing: "",
};
