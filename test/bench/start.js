// Times the start of the command beside that of Node itself. The rounds are interleaved, so that load hits all rows alike.
import { spawnSync } from "node:child_process";
import { inRepo, scratch } from "../support/cli.js";
import { benchmark, table, timed } from "./measure.js";

const ROUNDS = 15;
const MAX_VERSION_RATIO = 3;
const BIN = inRepo("bin/conform.js");
const COMMANDS = [
  ["`node -e 0`", ["-e", "0"]],
  ["`conform --version`", [BIN, "--version"]],
  ["One case on the reference parser", [BIN, inRepo("cases/hermes/one-call.yaml")]],
];

await benchmark([], async () => {
  const cwd = scratch();
  const times = COMMANDS.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, [name, args]] of COMMANDS.entries()) {
      const { value, seconds } = await timed(() => spawnSync(process.execPath, args, { cwd }));
      if (value.status !== 0) throw new Error(`${name} failed:\n${value.stderr}`);
      times[index].push(seconds * 1000);
    }
  const medians = times.map((each) => each.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
  const ratios = medians.map((median) => median / medians[0]);
  table(
    ["Command", "Median, ms", "Times Node's start"],
    COMMANDS.map(([name], index) => [name, medians[index].toFixed(0), ratios[index].toFixed(1)]),
  );
  return ratios[1] <= MAX_VERSION_RATIO;
});
