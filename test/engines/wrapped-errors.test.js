import { describe, expect, it } from "vitest";
import { unwrapError } from "../../src/engines/wrapped-errors.ts";
import { judgeLast, tool } from "../assert/exchanges.js";
import { brief } from "../support/cli.js";

const GRAMMAR = "Failed to initialize samplers: failed to parse grammar";
const body = (message, more) => JSON.stringify({ error: { message, ...more } });
const ROUTING = "\n\nLiteLLM: model group 'm' failed with the error above. No fallback was attempted.";

describe("unwrapError", () => {
  it.each([
    [`Engine protocol predict request returned 400: ${body(GRAMMAR)}`, 400],
    [`[API Error: Engine protocol predict request returned 400:\n${body(GRAMMAR)}]`, 400],
    [`[API Error: ${GRAMMAR}]`, undefined],
    [`API Error: 500 {"type":"error","error":{"type":"api_error","message":"${GRAMMAR}"}}`, 500],
    [`API Error: 400 ${GRAMMAR}`, 400],
    [`litellm.BadRequestError: OpenAIException - ${GRAMMAR}${ROUTING}`, undefined],
    [`litellm.BadRequestError: OpenAIException - ${GRAMMAR}. Received Model Group=m\nMore`, undefined],
    [`litellm.APIConnectionError: Ollama_chatException - {"error":"${GRAMMAR}"}${ROUTING}`, undefined],
    [`litellm.APIConnectionError: OllamaException - b'{"error":"${GRAMMAR}"}'`, undefined],
    [`openai.BadRequestError: Error code: 400 - {'error': {'code': 400, 'message': '${GRAMMAR}'}}`, 400],
    [`HTTP 500 from http://127.0.0.1:8080/v1/chat/completions: ${body(GRAMMAR)}`, 500],
    [`unexpected status 400 Bad Request: ${body(GRAMMAR)}, url: http://127.0.0.1/v1/responses`, 400],
    [`The provider gave up (status 502): ${body(`upstream said 400 ${body(GRAMMAR)}`)}`, 400],
    [body(GRAMMAR, { code: 400 }).slice(0, -5), undefined],
  ])("finds the server's words in %j", (text, status) => {
    expect(unwrapError(text)).toEqual({ message: GRAMMAR, status, param: undefined });
  });

  it.each([
    `Failed to parse input at pos 400: ${body("the context size has been exceeded")}`,
    `error parsing tool call: raw='${body(GRAMMAR)}'`,
    "Jinja Exception: System message must be at the beginning.",
    "request (512 tokens) exceeds the available context size",
    "400 validation errors: body.tools",
  ])("leaves %j as it is", (text) => {
    expect(unwrapError(text).message).toBe(text);
  });
});

describe("a wrapped error", () => {
  it("is judged by the server's words, and gets the advice of the app around it", () => {
    const tools = [tool("note", { text: { type: "string", maxLength: 5000 } })];
    const error = `Engine protocol predict request returned 400: ${body(GRAMMAR)}`;
    const [finding] = judgeLast({ error, request: { tools } }).findings;
    expect(finding).toMatchObject({ rule: "schema-unsupported", layer: "server" });
    expect(finding.message).toContain("maxLength");
    expect(finding.next).not.toContain("llama-server");
  });

  it("points to the server behind LiteLLM", () => {
    const error = `litellm.APIConnectionError: Ollama_chatException - {"error":"m does not support tools"}${ROUTING}`;
    const result = judgeLast({ error, status: 500 });
    expect(brief(result)).toEqual(["server-error:server"]);
    expect(result.findings[0].next).toContain("behind LiteLLM");
  });

  it("gives the sizes that LM Studio states", () => {
    const error =
      "Trying to keep the first 15857 tokens when context overflows. However, the model is loaded with context length of only 4096 tokens";
    const [finding] = judgeLast({ error }).findings;
    expect(finding.params).toEqual({ promptTokens: 15857, contextSize: 4096 });
    expect(finding.next).toContain("lms load");
  });
});
