// Compiles the library, bundles the report's viewer and writes the agents' profiles, all into dist/.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
// Checking the types would double the time of every install. `npm run typecheck` does that.
const { status } = spawnSync(process.execPath, [tsc, "--noCheck"], { stdio: "inherit" });
if (status !== 0) process.exit(1);

const { writeProfileFiles } = await import(new URL("../dist/cases/profiles/files.js", import.meta.url).href);
writeProfileFiles();

await build({
  entryPoints: ["src/report/viewer/main.tsx", "src/report/viewer/style.css"],
  outdir: "dist/report/viewer",
  bundle: true,
  minify: true,
  target: "es2022",
});
