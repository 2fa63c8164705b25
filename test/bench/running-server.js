// Checks four agents on a llama-server that is running, from its port alone.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { conform } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { benchmark, table, timed } from "./measure.js";

const binary = build(9222);
const MAX_SECONDS = 15;
const AGENTS = ["claude-code", "codex", "opencode", "pi"];

await benchmark([binary, templates], async () => {
  const rows = [];
  for (const name of ["Qwen3-Coder.jinja", "Qwen3.5-4B.jinja"]) {
    const template = readFileSync(join(templates.path, name), "utf8");
    // Its tokens are single bytes, so an agent's prompt takes four times as many as on a real model.
    const { url } = await startServer(scriptedModel({ template }).command(binary, "-c", "131072"));
    const args = ["--search-port", new URL(url).port, ...AGENTS.flatMap((agent) => ["--client", agent])];
    const { seconds, value } = await timed(() => conform(["doctor", ...args, "--json", "diagnosis.json"]));
    const { checks } = JSON.parse(readFileSync(join(value.cwd, "diagnosis.json"), "utf8"));
    rows.push({ name, seconds, verdicts: checks.map(({ verdict }) => verdict) });
  }
  table(
    ["Template", "Verdicts", "Seconds"],
    rows.map(({ name, verdicts, seconds }) => [name, verdicts.join(", "), seconds.toFixed(1)]),
  );
  return rows.every(({ seconds }) => seconds <= MAX_SECONDS);
});
