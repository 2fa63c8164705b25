import fc from "fast-check";
import { expect, it } from "vitest";
import { joinPieces, LogReader, outputTokens } from "../../src/llama/log.ts";
import { TextPacker, TextUnpacker } from "../../src/recorder/recording/text-store.ts";

const PIECES = ["a", "'", "''", "\n", "'\n", "'\n\n", "\r\n", " ", "\xc3", "\xa9", ");\n"];
const PREFIXES = ["", "0.01.234.567 D ", "\x1b[34m0.01.234.567\x1b[0m \x1b[33mD "];

it("reads interleaved tasks whatever their pieces hold, with any prefix and under any split", () => {
  const tokens = fc.array(fc.tuple(fc.nat(2), fc.constantFrom(...PIECES)), { maxLength: 12 });
  fc.assert(
    fc.property(
      tokens,
      fc.constantFrom(...PREFIXES),
      fc.constantFrom("n_decoded", "n_gen"),
      fc.integer({ min: 1, max: 90 }),
      (said, prefix, counter, size) => {
        const line = (step, task, text) =>
          `${prefix}slot ${step.padStart(12)}: id  ${task} | task ${task} | ${text}\n`;
        const log = [
          ...[0, 1, 2].map((task) => line("launch_slot_", task, "processing task")),
          `${prefix}srv  log_server_r: request: ${line("process_toke", 0, "n_decoded = 1, n_remaining = 9, next token: 5 'quoted'")}`,
          ...said.map(
            ([task, piece]) =>
              `${prefix}Grammar triggered on token 5 (\`x\`)${line("process_toke", task, `${counter} = 1, n_remaining = -1, next token:   101 '${piece}'`)}`,
          ),
          ...[0, 1, 2].map((task) => line("release", task, "stop processing")),
        ].join("");
        const reader = new LogReader();
        const tasks = [];
        reader.on("start", (task) => tasks.push(task));
        for (let at = 0; at < log.length; at += size)
          reader.write(Buffer.from(log.slice(at, at + size), "latin1"));
        const expected = [0, 1, 2].map((task) =>
          Buffer.from(
            said.flatMap(([by, piece]) => (by === task ? [piece] : [])).join(""),
            "latin1",
          ).toString(),
        );
        expect(tasks.map((task) => joinPieces(outputTokens(task)))).toEqual(expected);
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});

it("gives back any series of stored texts exactly", () => {
  const text = fc
    .array(fc.constantFrom("a sentence of some length. ", '{"role":"user"},', "line\\n", "\n", "😀", "x"), {
      maxLength: 20,
    })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(text, { maxLength: 200, size: "max" }), (texts) => {
      const [packer, unpacker] = [new TextPacker(), new TextUnpacker()];
      expect(texts.map((each) => unpacker.unpack(JSON.parse(JSON.stringify(packer.pack(each)))))).toEqual(
        texts,
      );
    }),
    { seed: 3, numRuns: 50 },
  );
});
