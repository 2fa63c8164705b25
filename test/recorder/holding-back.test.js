// What --repair lets through of a stream before its end, where the raw output will be known.
import { describe, expect, it } from "vitest";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { listCallOpeners } from "../../src/recorder/repair/call-start.ts";
import { rewriterFor } from "../../src/recorder/rewriter.ts";
import { event } from "../support/traffic.js";
import { APIS, SDKS, user } from "./sdks.js";

const named = (type, members) => `event: ${type}\ndata: ${JSON.stringify({ type, ...members })}\n\n`;
const NOTE_CALL = { id: "a", name: "post_note" };

const EVENTS = {
  chat: {
    text: (content) => event({ content }),
    call: event({ tool_calls: [{ index: 0, id: "a", function: { name: "post_note", arguments: "" } }] }),
  },
  messages: {
    text: (text) => named("content_block_delta", { index: 0, delta: { type: "text_delta", text } }),
    call: named("content_block_start", { index: 1, content_block: { type: "tool_use", ...NOTE_CALL } }),
  },
  responses: {
    text: (delta) => named("response.output_text.delta", { item_id: "m", delta }),
    call: named("response.output_item.added", {
      output_index: 0,
      item: { type: "function_call", ...NOTE_CALL },
    }),
  },
};

describe.each(APIS)("on the %s API", (api) => {
  const { text, call } = EVENTS[api];

  /** What the client gets after each event, and at the end of a reply that needs no repair. */
  async function pass(events, expectsRawOutput = true) {
    const request = { headers: {}, body: Buffer.from(JSON.stringify(SDKS[api].request([user("Go.")]))) };
    const repair = { openers: listCallOpeners(builtinFormats), expectsRawOutput };
    const rewriter = rewriterFor(request, { "content-type": "text/event-stream" }, false, {
      api,
      status: 200,
      repair,
    });
    const passed = events.map((each) => String(rewriter.push(Buffer.from(each))));
    return [...passed, String(await rewriter.end(async () => ({})))];
  }

  it("prose passes at once, and a call waits for the end", async () => {
    expect(await pass([text("Grüße."), call])).toEqual([text("Grüße."), "", call]);
  });

  it("a call passes at once where no raw output could correct it", async () => {
    expect(await pass([call], false)).toEqual([call, ""]);
  });

  it("the start of a marker waits only until it turns out to be none", async () => {
    expect(await pass([text("a <"), text(" b")])).toEqual(["", text("a <") + text(" b"), ""]);
  });

  it("a marker waits for the end, unless it is in code", async () => {
    expect(await pass([text("a<|im_end|>")])).toEqual(["", text("a<|im_end|>")]);
    expect(await pass([text("```\n<|im_end|>\n")])).toEqual([text("```\n<|im_end|>\n"), ""]);
  });
});
