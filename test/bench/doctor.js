// Checks four agents on a template that needs mending, and compares that with a run of all bundled cases.
import { join } from "node:path";
import { conform, results } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { benchmark, table, timed } from "./measure.js";

const binary = build(9222);
const AGENTS = ["claude-code", "codex", "opencode", "pi"].flatMap((agent) => ["--client", agent]);
const MAX_SHARE = 0.5;

await benchmark([binary, templates], async () => {
  const target = ["--llama-server", binary.path];
  const doctor = await timed(() =>
    conform(["doctor", ...AGENTS, ...target, "--template", join(templates.path, "Qwen3.5-4B.jinja")]),
  );
  const bundled = await timed(() => results(["--bundled", ...target, "--templates", templates.path]));
  const fixed =
    doctor.value.stdout
      .match(/^fixable .*/gm)
      ?.join()
      .match(/claude-code|codex|opencode|\bpi\b/g) ?? [];
  table(
    ["Run", "Seconds"],
    [
      [`doctor, which finds fixes for ${fixed.length} agents`, doctor.seconds.toFixed(1)],
      [`--bundled, with ${bundled.value.results.length} results`, bundled.seconds.toFixed(1)],
    ],
  );
  return fixed.length > 0 && doctor.seconds <= MAX_SHARE * bundled.seconds;
});
