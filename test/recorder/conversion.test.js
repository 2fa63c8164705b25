// Which logged conversion is a request's, and who is blamed for what that conversion lost.

import { expect, it } from "vitest";
import { DIALECTS } from "../../src/apis/dialects.ts";
import { Judge } from "../../src/assert/judge.ts";
import { toChat as convert } from "../../src/engines/llama-cpp/chat-conversion.ts";
import { findConversion } from "../../src/engines/llama-cpp/evidence/conversion-watch.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { subjectOfExchange } from "../../src/traffic/subject.ts";
import { CLIENTS, NOTE } from "../apis/clients.js";
import { brief } from "../support/cli.js";

const { meaning } = DIALECTS.messages;
const toChat = (request) => convert("messages", request);
const IMAGE = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
const CALL = { content: [{ type: "tool_use", id: "a", name: NOTE.name, input: { text: "hi" } }] };
const withResult = (result) => CLIENTS.messages.request("Go.", CLIENTS.messages.answer(CALL, result));

it("tells a request's conversion from those of its other turns and of other requests", () => {
  const [earlier, own, other] = [
    CLIENTS.messages.request("Go."),
    withResult("Posted"),
    withResult("Posted twice"),
  ].map(toChat);
  expect(findConversion(own, [earlier, other, own, own])).toBe(own);
  expect(findConversion(own, [earlier, other])).toBeUndefined();
});

function findingsFor(request, converted, prompt) {
  const message = (body) => ({ headers: {}, body: Buffer.from(JSON.stringify(body)) });
  const reply = { type: "message", content: [{ type: "text", text: "Done." }], stop_reason: "end_turn" };
  const exchange = {
    id: "one",
    path: "/v1/messages",
    request: message(request),
    response: { status: 200, chunks: [], ...message(reply) },
    ending: "complete",
    prompt: `${JSON.stringify(NOTE)} Be brief. Go. post_note text hi ${prompt}`,
    converted: JSON.stringify(converted),
  };
  const subject = subjectOfExchange(exchange, "file", builtinFormats);
  return brief(new Judge(builtinFormats).judge(subject, "recorded", subject.recorded));
}

it("warns of an image in a tool_result only where the server left it out", () => {
  const request = withResult([{ type: "text", text: "Posted" }, IMAGE]);
  expect(findingsFor(request, toChat(request), "Posted")).toEqual(["prompt-mismatch:server?"]);
  expect(findingsFor(request, meaning(request), "Posted")).toEqual([]);
});

it("blames the template for a missing result only if the server gave it that result", () => {
  const request = withResult("Sent off");
  expect(findingsFor(request, toChat(request), "")).toEqual(["prompt-mismatch:template"]);
  expect(findingsFor(request, toChat(withResult("")), "")).toEqual(["prompt-mismatch:server"]);
});
