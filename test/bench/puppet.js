// Replays the scripted cases on build 9222, with the default settings and with two that do less.
import { results } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { benchmark, table, timed } from "./measure.js";

const binary = build(9222);
const SCRIPTED_CASES = "^(?!faults/|live/)[^/ ]+/";

async function countReplies(flags) {
  const target = ["--llama-server", binary.path, "--templates", templates.path];
  const run = await results(["--grep", SCRIPTED_CASES, ...target, ...flags]);
  return run.results.filter(({ reply }) => reply).length;
}

await benchmark([binary, templates], async () => {
  const rows = [];
  for (const flags of [[], ["--no-stream"], ["--no-stream", "--jobs", "1"]]) {
    const { value: replies, seconds } = await timed(() => countReplies(flags));
    rows.push([flags.join(" ") || "The default", replies, seconds.toFixed(1)]);
  }
  table(["Run", "Replies", "Seconds"], rows);
  return rows.every(([, replies]) => replies > 0);
});
