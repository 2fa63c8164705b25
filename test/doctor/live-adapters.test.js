// The adapters that only a live model can show to help. No real model gives an empty reply on demand.
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { doctor } from "../../src/diagnose/doctor.ts";
import { noteCase } from "../support/cases.js";
import { cleanUp, scratch } from "../support/cli.js";
import { completion, mockServer } from "../support/traffic.js";

afterAll(cleanUp);

const call = { name: "post_note", arguments: '{"text":"milk"}' };
const CALLING = { content: "", tool_calls: [{ id: "c1", type: "function", function: call }] };

function asStream({ tool_calls, content }, finish_reason) {
  const delta = {
    role: "assistant",
    content,
    tool_calls: tool_calls?.map((each) => ({ index: 0, ...each })),
  };
  const chunks = [{ delta }, { delta: {}, finish_reason }].map((choice) =>
    JSON.stringify({ object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] }),
  );
  return [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}

it.each([
  [2, "fixable", ["retry-empty"]],
  [3, "broken", undefined],
])("a model whose first %i replies are empty is %s", async (empties, verdict, adapters) => {
  const asked = { whole: 0, streamed: 0 };
  const { url } = await mockServer(({ method }, response, body) => {
    if (method !== "POST") return response.writeHead(404).end();
    const { stream } = JSON.parse(body);
    const isEmpty = asked[stream ? "streamed" : "whole"]++ < empties;
    const reply = isEmpty ? [{ content: "" }, "stop"] : [CALLING, "tool_calls"];
    response.writeHead(200, { "content-type": stream ? "text/event-stream" : "application/json" });
    response.end(stream ? asStream(...reply) : completion(...reply));
  });
  const folder = scratch({ "a.json": noteCase("milk", { live: true }) });
  const paths = [join(folder, "a.json")];
  const { checks, fix } = await doctor({ paths, server: [url], model: "m", out: join(folder, "fixes") });
  expect([checks[0].verdict, fix?.adapters]).toEqual([verdict, adapters]);
});
