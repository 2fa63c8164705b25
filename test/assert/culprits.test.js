import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findingLines } from "../../src/report/terminal-text.ts";
import { findNeeded } from "../../src/util/halving.ts";
import { event } from "../support/traffic.js";
import { answer, call, calling, judgeLast, result, system, tool, usage, user } from "./exchanges.js";

const named = (error, fields) => judgeLast({ error, status: 500, ...fields }).findings[0].params.culprits;
const NO_GRAMMAR = "Failed to initialize samplers: failed to parse grammar";

describe("an error's words point at", () => {
  it("a setting that it names", () => {
    const request = { output_config: { effort: "high" }, top_k: 0, temperature: 1 };
    expect(named("Unexpected reasoning effort high.", { request })).toEqual(["output_config.effort"]);
    expect(named("top_k must be at least 1", { request })).toEqual(["top_k"]);
    expect(named("Despite every effort, the GPU's temperature rose.", { request })).toBeUndefined();
  });

  it.each([
    ["System message must be at the beginning.", [system("A"), user("B"), system("C")], "messages[2]"],
    ["Conversation roles must alternate", [user("A"), answer("B"), user("C"), user("D")], "messages[3]"],
    ["Unexpected message role.", [{ role: "developer", content: "A" }, user("B")], "messages[0]"],
    [
      "This model only supports single tool-calls at once!",
      [user("A"), calling(call("a"), call("b")), result("a"), result("b")],
      "messages[1]",
    ],
  ])("the message that %j is about", (words, messages, path) => {
    const error = `Jinja Exception: ${words}`;
    expect(named(error, { messages })).toEqual([path]);
    expect(named(error, { messages: [user("A")] })).toBeUndefined();
  });

  it("a message by its place in the request as it was sent", () => {
    const fields = { path: "/v1/messages", request: { system: "A" }, messages: [user("B"), system("C")] };
    expect(named("Jinja Exception: System message must be at the beginning.", fields)).toEqual([
      "messages[1]",
    ]);
  });

  it("a property that hides a method of the template's", () => {
    const error = "Error in the jinja template: Cannot call something that is not a function";
    const list = tool("list", { names: { type: "array", items: { type: "string" } } });
    const request = { tools: [list, tool("fill", { items: { type: "string" } })] };
    expect(named(error, { request })).toEqual(["tools[1].function.parameters.properties.items"]);
    expect(named(error, { request, template: "{{ tools | tojson }}" })).toBeUndefined();
  });

  it("the one pattern among 34 tools that no grammar can hold", () => {
    const coded = (pattern, index) => tool(`t${index}`, { code: { type: "string", pattern } });
    const tools = Array(34).fill("^[A-Z]{2}$").with(20, "^\\d+$").map(coded);
    expect(named(NO_GRAMMAR, { request: { tools } })).toEqual([
      "tools[20].function.parameters.properties.code.pattern",
    ]);
  });

  it("tools together with response_format, where no keyword is suspect", () => {
    const request = { response_format: { type: "json_object" } };
    expect(named(NO_GRAMMAR, { request })).toEqual(["tools", "response_format"]);
    expect(named(NO_GRAMMAR)).toBeUndefined();
  });

  it("nothing that the model wrote", () => {
    expect(named("Failed to parse input at pos 0: top_k", { request: { top_k: 5 } })).toBeUndefined();
  });
});

it("naming a cause leaves the fingerprint as it is", () => {
  const [plain, explained] = [{}, { top_k: 0 }].map(
    (request) => judgeLast({ error: "top_k must be positive", request }).findings[0],
  );
  expect(explained.message).not.toBe(plain.message);
  expect(explained.fingerprint).toBe(plain.fingerprint);
});

it("halving finds exactly the parts that are needed together", async () => {
  const parts = Array.from({ length: 34 }, (_, index) => index);
  await fc.assert(
    fc.asyncProperty(fc.subarray(parts, { maxLength: 3 }), async (guilty) => {
      let tries = 0;
      const found = await findNeeded(parts, async (kept) => {
        tries++;
        return guilty.every((part) => kept.includes(part));
      });
      expect(found).toEqual(guilty);
      expect(tries).toBeLessThanOrEqual(1 + 12 * guilty.length);
    }),
  );
});

it("empty arguments get the advice to keep earlier thinking only where that was dropped", () => {
  const tools = [{ type: "function", function: { name: "read", parameters: { required: ["path"] } } }];
  const earlier = { ...calling(call("a")), reasoning_content: "Read a." };
  const remedies = (messages, chat_template_kwargs) =>
    judgeLast({
      messages,
      request: { tools, chat_template_kwargs },
      reply: { ...calling(call("b", "read", {})), reasoning_content: "Read b." },
    }).findings[0].remedies.map(({ code }) => code);
  const later = [user("A"), earlier, result("a"), answer("Done."), user("B")];
  expect(remedies(later)).toContain("keep-earlier-thinking");
  expect(remedies(later, { preserve_thinking: true })).not.toContain("keep-earlier-thinking");
  expect(remedies([user("B")])).not.toContain("keep-earlier-thinking");
});

it("a warning is printed before an error only if it may have caused it", () => {
  const headings = (fields) =>
    findingLines(judgeLast(fields))
      .filter((line) => !line.startsWith(" "))
      .map((line) => line.split(" ")[0]);
  const cutShort = {
    request: { max_tokens: 9 },
    raw: '<tool_call>\n{"name": "read", "arguments": {"pa',
    envelope: usage(50, 9),
    finish: "length",
  };
  const lostCall = { role: "assistant", tool_calls: [{ function: { name: "read", arguments: '{"pa' } }] };
  expect(headings({ ...cutShort, reply: lostCall })).toEqual(["call-id-missing", "output-cut"]);
  const stream = `${event({}, "length")}data: {"error":{"message":"Failed to parse input at pos 0"}}\n\n`;
  expect(headings({ ...cutShort, stream, tokens: 9 })).toEqual(["output-cut", "stream-error"]);
});
