// Writes docs/reference/commands.md from each command's table of options. Build first. A path as the argument writes the page there.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildParser, COMMANDS } from "../dist/cli/main.js";

const PAGE = fileURLToPath(new URL("../docs/reference/commands.md", import.meta.url));

const INTRODUCTION = `# Commands

<!-- Made by scripts/write-command-reference.js. Change the option's declaration, build, and run that script. -->

Look here for a command's flags. \`conform COMMAND --help\` prints the same text in your terminal. If you name no command,
\`conform\` does \`run\`. For a guided start, read [Debugging a broken call](debugging.md).`;

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 */
const table = (headings, rows) =>
  [headings, headings.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

/**
 * The options that the help cannot show, since they have no flag.
 * @param {import("../dist/core/option-kinds.js").OptionTable} options
 */
function describeLibraryOptions(options) {
  const rows = Object.entries(options)
    .filter(([, { place }]) => place === "library-only" || place === "after-dashes")
    .map(([name, { takes, describe }]) => [`\`${name}\``, takes, describe]);
  if (rows.length === 0) return [];
  return [
    "Its function in the [library](library.md) also takes these:",
    table(["Option", "Takes", "Meaning"], rows),
  ];
}

const contents = [];
const sections = [];
for (const [name, load] of Object.entries(COMMANDS)) {
  const { describe, options } = await load();
  const help = await (await buildParser([name], Infinity, () => {})).getHelp();
  contents.push([`[\`${name}\`](#conform-${name})`, describe]);
  sections.push(`## conform ${name}`, `\`\`\`text\n${help.trimEnd()}\n\`\`\``);
  // Each function of the library takes a signal.
  if ("signal" in options) sections.push(...describeLibraryOptions(options));
}

const page = [INTRODUCTION, table(["Command", "What it does"], contents), ...sections];
writeFileSync(process.argv[2] ?? PAGE, `${page.join("\n\n")}\n`);
