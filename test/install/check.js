// Installs the package outside the checkout, as users get it, and runs it. It needs the npm registry.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cleanUp, inRepo, ROOT, scratch } from "../support/cli.js";

const CONSUMER = `import { builtinFormats, parseOutput, type Reply, type Result } from "llama-conform";
import { type ConformOptions, toConform } from "llama-conform/testing";
export const judge = (options: ConformOptions) => toConform("recordings", options);
const reply: Reply = parseOutput(builtinFormats.get("hermes"), "Hi").reply;
// @ts-expect-error: the types are there, and are not "any".
export const status: Result["status"] = reply.content;
`;

// `npm run --ignore-scripts` hands that setting down, and an install from git must build as it does for users.
delete process.env.npm_config_ignore_scripts;

const run = (cwd, ...args) => execFileSync(process.execPath, args, { cwd, encoding: "utf8" });
const npm = (cwd, ...args) => run(cwd, process.env.npm_execpath, "--loglevel=error", ...args);

function check(source) {
  const cwd = scratch({ "package.json": { type: "module" }, "consumer.ts": CONSUMER });
  npm(cwd, "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  assert.match(npm(cwd, "exec", "--no", "--", "conform", "run"), /^reference .*\b[4-9]\d\d passed$/m);
  assert.match(readFileSync(join(cwd, "reports/index.html"), "utf8"), /<\/html>/);
  const strict = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"];
  run(cwd, inRepo("node_modules/typescript/bin/tsc"), ...strict, "consumer.ts");
  console.log(`Installed and ran ${source}`);
}

const SOURCES = {
  pack() {
    const packed = scratch();
    // The install from git shows that the package builds itself, so this one takes the build that is there.
    npm(ROOT, "pack", "--ignore-scripts", "--pack-destination", packed);
    return join(packed, readdirSync(packed)[0]);
  },
  git: () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}`,
};

try {
  const named = process.argv.slice(2);
  for (const name of named.length > 0 ? named : Object.keys(SOURCES)) check(SOURCES[name]());
} finally {
  await cleanUp();
}
