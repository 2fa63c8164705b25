// A large body takes other paths through the recorder than a small one, to save memory.
import { afterEach, expect, it } from "vitest";
import { record } from "../../dist/index.js";
import { LARGE_BYTES } from "../../src/util/wire.ts";
import { cleanUp, scratch, start } from "../support/cli.js";
import { chatText, completion, exchangesIn, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterEach(cleanUp);

/** Of an odd length, so that some cut between blocks falls inside the surrogate pair. */
const LINE = `${'Größe "🙂" '.repeat(20)}\n`;
const FOLDED = "\n\n<system-message>\nHurry.\n</system-message>";

it.each([
  ["large", LARGE_BYTES],
  ["small", 1000],
])("adapts, forwards and records a %s request byte for byte", async (_, size) => {
  const got = [];
  const server = await mockServer((_, response, body) => {
    got.push(body);
    response.end(completion({ content: "Done." }));
  });
  const out = scratch();
  const traffic = await record({ upstream: server.url, out, adapt: ["merge-system"], repair: true });
  const content = LINE.repeat(Math.ceil(size / Buffer.byteLength(LINE)));
  const sent = {
    messages: [
      { role: "user", content },
      { role: "system", content: "Hurry." },
    ],
  };
  await chatText(traffic.url, sent).finally(traffic.stop);

  const wanted = { messages: [{ role: "user", content: content + FOLDED }] };
  const holds = (body, request) => Buffer.from(JSON.stringify(request)).equals(body);
  const [{ request, clientRequest }] = await exchangesIn(out);
  expect([holds(got[0], wanted), holds(request.body, wanted), holds(clientRequest.body, sent)]).toEqual([
    true,
    true,
    true,
  ]);
});

it.each([[["proxy"]], [["record"]], [["record", "--max-size", "500"]]])(
  "%j judges a request up to 24 MB, and tells of a repair at any size",
  async (command) => {
    const server = await mockServer((_, response) => response.end(completion({ content: noteCall("hi") })));
    const run = start([...command, "--port", "0", "--repair", "--upstream", server.url]);
    const [, url] = await run.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
    const askWith = (size) => chatText(url, { ...NOTE_REQUEST, padding: "x".repeat(size) });

    expect(await askWith(LARGE_BYTES)).toContain('"tool_calls"');
    await run.waitFor(/^#1 FAIL.*repaired: the client got post_note/ms);
    expect(await askWith(24 * 2 ** 20)).toContain('"tool_calls"');
    const [, advice] = await run.waitFor(/^#2 is too large[^.]*\.(.*)\n +changed by repair: .* 1 call/m);
    expect(advice).toBe(command[0] === "record" ? " Judge the recording afterwards." : "");
  },
);
