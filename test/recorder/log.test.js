import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { joinPieces, LogReader, outputTokens } from "../../src/engines/llama-cpp/log/reader.ts";
import { TextPacker, TextUnpacker } from "../../src/traffic/recording/text-store.ts";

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

const record = (step, text, task = 0) => `slot ${step}: id  0 | task ${task} | ${text}\n`;
const token = (count, piece) =>
  record("process_toke", `n_decoded = ${count}, n_remaining = -1, next token: 5 '${piece}'`);
const [LAUNCH, RELEASE] = [record("launch_slot_", "processing task"), record("release", "stop processing")];

function tasksIn(log) {
  const reader = new LogReader();
  const tasks = [];
  reader.on("start", (task) => tasks.push(task)).write(Buffer.from(log, "latin1"));
  return tasks;
}

it.each([4095, 131_071])("tells a router's children apart inside a line that it cut at %i bytes", (size) => {
  const from = (port, text) => text.replace(/[^\n]*\n/g, `[${String(port).padStart(5)}] $&`);
  const log = [
    from(8081, LAUNCH + token(1, "a\n")),
    from(45_000, LAUNCH),
    `[ 8081] ${"srv  log_server_r: request: ".padEnd(size, "x")}`,
    from(45_000, token(1, "b")),
    from(8081, token(2, "quoted in the request")),
    from(8081, RELEASE),
    from(45_000, RELEASE),
  ];
  expect(tasksIn(log.join("")).map(({ tokens }) => joinPieces(tokens))).toEqual(["a\n", "b"]);
});

it("counts a token as lost where the log was cut inside it, and reads on", () => {
  const [task] = tasksIn(`${LAUNCH}${token(1, "cut").slice(0, -3)}\n${token(2, "b")}${RELEASE}`);
  expect(task).toMatchObject({ tokens: [{ piece: "b" }], decoded: 2, finished: true });
});

const BAD_GRAMMAR = "failed to parse grammar\n";
it.each([
  ["started without it", "", "failed to parse grammar"],
  ["was refused", "srv    send_error: task id = 7, error: Failed to initialize samplers\n", undefined],
  ["left its slot to the next", record("get_availabl", "selected slot by LRU", -1), undefined],
])("gives a grammar's error only to its own task, when that %s", (_, between, grammarError) => {
  expect(tasksIn(BAD_GRAMMAR + between + LAUNCH).map((task) => task.grammarError)).toEqual([grammarError]);
});

it("lets a listener that comes late hear what began since a given time, and only that", () => {
  vi.useFakeTimers({ now: 1000 });
  const [reader, early, late] = [new LogReader(), [], []];
  reader.on("start", ({ id }) => early.push(id));
  for (const id of [1, 2]) {
    vi.setSystemTime(1000 * id);
    reader.write(Buffer.from(record("launch_slot_", "processing task", id)));
  }
  reader.backdated(1500, () => reader.on("start", ({ id }) => late.push(id)));
  vi.useRealTimers();
  expect({ early, late }).toEqual({ early: [1, 2], late: [2] });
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
