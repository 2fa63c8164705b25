// Writes the table of formats by engines in docs/reference/replay.md. Build first.
//
//   node scripts/write-engine-table.js [RESULTS.json...] [TARGET-FLAGS...]
//
// The files are what earlier runs wrote with --json. The targets are run now. CONFORM_PAGE names another page to write in.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../bin/conform.js", import.meta.url));
const PAGE =
  process.env.CONFORM_PAGE ?? fileURLToPath(new URL("../docs/reference/replay.md", import.meta.url));
const TABLE = /(?<=<!-- Made by scripts\/write-engine-table\.js\. -->\n\n)(?:\|.*\n)*/;
const FORMAT_CASES = "^(?!faults|live)\\S+/";

/** @typedef {Pick<import("../src/core/result.js").Result, "case" | "target" | "status" | "format">} Result */

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}

/**
 * @param {string[]} args
 * @param {string} name
 * @returns {string} The file with the results.
 */
function conform(args, name) {
  const file = join(folder, name);
  const outputs = ["--json", file, "--html", join(folder, "report.html")];
  const [command = "", ...rest] = args;
  const { status } = spawnSync(process.execPath, [BIN, command, ...outputs, ...rest], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  if (status !== 0 && status !== 1)
    fail(`conform ${command} could not run every case, so the table would be wrong.`);
  return file;
}

/** @param {Result[]} results */
function cell(results) {
  const [passed, failed, blocked, skipped] = ["pass", "fail", "blocked", "skip"].map(
    (wanted) => results.filter(({ status }) => status === wanted).length,
  );
  if (skipped === results.length) return "–";
  const others = [blocked && `${blocked} blocked`, skipped && `${skipped} skipped`].filter(Boolean);
  return `${passed} / ${failed}${others.length > 0 ? ` (${others.join(", ")})` : ""}`;
}

/** @param {Result[]} results */
function table(results) {
  const targets = [...new Set(results.map(({ target }) => target))];
  const cases = new Set(results.map((result) => result.case));
  const partial = targets.find(
    (label) => results.filter(({ target }) => target === label).length < cases.size,
  );
  if (partial) fail(`${partial} lacks some of the cases that the other targets ran.`);

  /** @type {(name: string, some: Result[]) => string} */
  const row = (name, some) =>
    `| ${name} | ${targets.map((label) => cell(some.filter(({ target }) => target === label))).join(" | ")} |\n`;
  /** @param {Result} result */
  const folderOf = (result) => result.case.split("/")[0];
  const formats = [...new Set(results.map(folderOf))].sort();
  return [
    `| Format | ${targets.join(" | ")} |\n|---|${"--:|".repeat(targets.length)}\n`,
    ...formats.map((format) =>
      row(
        `\`${format}\``,
        results.filter((result) => folderOf(result) === format),
      ),
    ),
    row("All", results),
  ].join("");
}

const words = process.argv.slice(2);
if (words.length === 0)
  fail("Give results files, or target flags such as --llama-server LABEL=BIN, or both.");
const page = readFileSync(PAGE, "utf8");
if (!TABLE.test(page)) fail(`${PAGE} lacks the comment that marks the table.`);

const folder = mkdtempSync(join(tmpdir(), "conform-table-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const firstFlag = words.findIndex((word) => word.startsWith("-"));
const files = firstFlag < 0 ? words : words.slice(0, firstFlag);
if (firstFlag >= 0)
  files.push(conform(["run", "--bundled", "--grep", FORMAT_CASES, ...words.slice(firstFlag)], "run.json"));

/** @type {Result[]} */
const merged = JSON.parse(readFileSync(conform(["merge", ...files], "merged.json"), "utf8")).results;
const text = table(merged.filter((result) => new RegExp(FORMAT_CASES).test(result.case)));
writeFileSync(
  PAGE,
  page.replace(TABLE, () => text),
);
