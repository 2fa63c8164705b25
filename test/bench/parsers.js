// Times each reference parser on one large argument, fed four characters at a time.
import { builtinFormats, createParser } from "../../dist/index.js";
import { WRITERS, write } from "../corpus/writers.js";

const CHUNK = 4;
const ROUNDS = 3;
const MAX_RATIO = 12;
const LINE = '    if (a < b && c["d"]) return `e`;\n';
const tools = [{ name: "save", parameters: { properties: { text: { type: "string" } } } }];

/** The fastest of a few rounds, in milliseconds. */
function time(format, megabytes) {
  const text = LINE.repeat((megabytes * 1e6) / LINE.length);
  const { output } = write(WRITERS[format.id], { calls: [{ name: "save", arguments: { text } }] });
  const rounds = Array.from({ length: ROUNDS }, () => {
    globalThis.gc?.();
    const started = performance.now();
    const parser = createParser(format, { tools });
    const events = [];
    for (let at = 0; at < output.length; at += CHUNK)
      events.push(...parser.push(output.slice(at, at + CHUNK)));
    events.push(...parser.end());
    const elapsed = performance.now() - started;
    const { call } = events.find(({ type }) => type === "call");
    if (JSON.parse(call.arguments).text !== text) throw new Error(`${format.id} misread the argument`);
    return elapsed;
  });
  return Math.min(...rounds);
}

console.log("| Format | 1 MB, ms | 10 MB, ms | Ratio |\n|---|--:|--:|--:|");
for (const format of builtinFormats.formats) {
  const [small, large] = [time(format, 1), time(format, 10)];
  console.log(`| ${format.id} | ${small.toFixed(0)} | ${large.toFixed(0)} | ${(large / small).toFixed(1)} |`);
  if (large / small > MAX_RATIO) process.exitCode = 1;
}
