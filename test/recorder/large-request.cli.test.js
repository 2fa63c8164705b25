// A large body takes other paths through the recorder than a small one, to save memory.
import { afterEach, expect, it } from "vitest";
import { record } from "../../dist/index.js";
import { LARGE_BYTES } from "../../src/util/wire.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { chatText, completion, exchangesIn, mockServer } from "../support/traffic.js";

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
