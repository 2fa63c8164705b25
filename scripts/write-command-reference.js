// Writes docs/commands.md from each command's --help. Build first. A path as the argument writes the page there.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../bin/conform.js", import.meta.url));
const PAGE = fileURLToPath(new URL("../docs/commands.md", import.meta.url));

const INTRODUCTION = `# Commands

<!-- Made from --help by scripts/write-command-reference.js. Change the help, build, and run that script. -->

Look here for a command's flags. \`conform COMMAND --help\` prints the same text in your terminal. If you name no command,
\`conform\` does \`run\`. For a guided start, read [Debugging a broken call](debugging.md).`;

/**
 * The output is a pipe, so the help has the same width in any terminal.
 * @param {string[]} words
 */
const readHelp = (...words) =>
  execFileSync(process.execPath, [BIN, ...words, "--help"], { encoding: "utf8" }).trimEnd();

/** @param {string} overview */
function parseCommandNames(overview) {
  const list = /^Commands:\n(.*?)\n\n/ms.exec(overview)?.[1] ?? "";
  const names = list.match(/(?<=^ {2}conform )\w+/gm);
  if (!names) throw new Error(`conform --help lists no commands:\n${overview}`);
  return names;
}

const commands = parseCommandNames(readHelp()).map((name) => {
  const help = readHelp(name);
  // The usage line comes first, and the summary is the paragraph after it.
  const [, summary = ""] = help.split("\n\n");
  return { name, help, summary: summary.replaceAll("\n", " ") };
});

const contents = [
  "| Command | What it does |",
  "|---|---|",
  ...commands.map(({ name, summary }) => `| [\`${name}\`](#conform-${name}) | ${summary} |`),
].join("\n");
const sections = commands.map(({ name, help }) => `## conform ${name}\n\n\`\`\`text\n${help}\n\`\`\``);

writeFileSync(process.argv[2] ?? PAGE, `${[INTRODUCTION, contents, ...sections].join("\n\n")}\n`);
