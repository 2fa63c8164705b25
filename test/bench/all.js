// Runs the benchmarks that are named, or all, each in a process of its own.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const named = process.argv.slice(2);
for (const name of named.length > 0
  ? named
  : [
      "start",
      "recorder",
      "large-request",
      "puppet",
      "agents",
      "doctor",
      "running-server",
      "engines",
      "scale",
      "agent-log",
      "report",
      "parsers",
    ]) {
  console.log(`## ${name}\n`);
  const script = fileURLToPath(new URL(`${name}.js`, import.meta.url));
  if (spawnSync(process.execPath, ["--expose-gc", script], { stdio: "inherit" }).status !== 0)
    process.exitCode = 1;
}
