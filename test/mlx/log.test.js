// Raw output from the debug log of mlx_lm.server.
import { expect, it } from "vitest";
import { LoggedOutputs } from "../../src/engines/mlx/logged-outputs.ts";
import { findException, MlxLog } from "../../src/engines/mlx/server-log.ts";

const debug = (text) => `2026-01-02 03:04:05,678 - DEBUG - ${text}\n`;
const asking = (content) => ({ messages: [{ role: "user", content }] });
const incoming = (content) => debug(`Incoming Request Body: ${JSON.stringify(asking(content), null, "\t")}`);
const ACCESS = '127.0.0.1 - - [02/Jan/2026 03:04:05] "POST /v1/chat/completions HTTP/1.1" 200 -\n';
const RULER = "-".repeat(40);
const TRACEBACK = `${RULER}\nException occurred during processing of request\nTraceback:\nKeyError: 'arguments'\n${RULER}\n`;
const streamed = (content, ...tokens) =>
  incoming(content) + ACCESS + ["Starting stream:", ...tokens].map(debug).join("");
const whole = (content, ...tokens) =>
  incoming(content) + ACCESS + ["Starting completion:", ...tokens].map(debug).join("");
const ENDED = debug("Outgoing Response: {\n}");

function read(text) {
  const [log, outputs] = [new MlxLog(), new LoggedOutputs()];
  const entries = log.collect();
  for (const byte of Buffer.from(text)) log.write(Buffer.of(byte));
  outputs.read(entries);
  return { entries, take: (content) => outputs.take(asking(content)) };
}

it("keeps line breaks, spaces and other scripts, and tells requests apart", () => {
  const { take } = read(
    whole("a", "x", "") + ENDED + streamed("b", "\n\n", " née", "\r\n🌱", "") + streamed("a", "y"),
  );
  expect(["b", "a", "a", "a"].map(take)).toEqual(["\n\n née\r\n🌱", "x", "y", undefined]);
});

it("gives nothing while a whole reply that its client has left is still being written", () => {
  const { take } = read(whole("left", "x") + streamed("b", "y", "x") + ENDED + streamed("c", "z"));
  expect(["b", "c"].map(take)).toEqual([undefined, "z"]);
});

it("keeps a traceback out of the output, and names its exception", () => {
  const { take, entries } = read(whole("a", "x") + TRACEBACK + streamed("b", "y"));
  expect([take("a"), take("b"), findException(entries)]).toEqual(["x", "y", "KeyError: 'arguments'"]);
  expect(findException(read(streamed("a", "\nKeyError: said by the model")).entries)).toBeUndefined();
});
