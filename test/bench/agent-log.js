// An agent's log of one long conversation, at two sizes. Memory must stay flat.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AGENTS } from "../rebuilt/logs.js";
import { conform, scratch } from "../support/cli.js";
import { benchmark, table, timed } from "./measure.js";

const SIZES_MB = [20, 200];
const RESULT_BYTES = 40_000;
const MAX_GROWTH = 1.5;
const REPORT_MEMORY = `--import=data:text/javascript,process.on('exit',()=>console.error('rss='+process.resourceUsage().maxRSS))`;

function listSteps([name, key], megabytes) {
  const writeFile = (number) =>
    Array.from({ length: RESULT_BYTES / 40 }, (_, line) =>
      `const value${line} = read(${number});`.padEnd(38),
    ).join("\n");
  return Array.from({ length: (megabytes * 2 ** 20) / RESULT_BYTES }, (_, number) => ({
    calls: [{ name, values: { [key]: `${number}.js` }, result: writeFile(number) }],
  }));
}

async function measure(client, megabytes) {
  const { file, write, read } = AGENTS[client];
  const cwd = scratch();
  const steps = listSteps(read, megabytes);
  writeFileSync(join(cwd, file), write(steps));
  const { value, seconds } = await timed(() =>
    conform([file], { cwd, env: { NODE_OPTIONS: REPORT_MEMORY } }),
  );
  const peak = Math.round(Number(/rss=(\d+)/.exec(value.stderr)?.[1]) / 1024);
  const size = Math.round(statSync(join(cwd, file)).size / 2 ** 20);
  return {
    row: [client, size, steps.length, seconds.toFixed(1), peak],
    peak,
    hasPassed: value.stdout.includes(`${steps.length} passed`),
  };
}

await benchmark([], async () => {
  const rows = [];
  let isFlat = true;
  // One log is read line by line, and the other is a single JSON object.
  for (const client of ["claude-code", "opencode"]) {
    const [small, large] = [await measure(client, SIZES_MB[0]), await measure(client, SIZES_MB[1])];
    rows.push(small.row, large.row);
    isFlat &&= small.hasPassed && large.hasPassed && large.peak <= MAX_GROWTH * small.peak;
  }
  table(["Log", "MB", "Replies", "Seconds", "Peak memory, MB"], rows);
  return isFlat;
});
