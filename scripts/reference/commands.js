import { buildParser, COMMANDS } from "../../dist/cli/main.js";
import { code, table } from "./markdown.js";

/**
 * The options that the help cannot show, since they have no flag.
 * @param {import("../../dist/core/option-kinds.js").OptionTable} options
 */
function describeLibraryOptions(options) {
  const rows = Object.entries(options)
    .filter(([, { place }]) => place === "library-only" || place === "after-dashes")
    .map(([name, { takes, describe }]) => [code(name), takes, describe]);
  if (rows.length === 0) return [];
  return [
    "Its function in the [library](library.md) also takes these:",
    table(["Option", "Takes", "Meaning"], rows),
  ];
}

export async function describeCommands() {
  const contents = [];
  const sections = [];
  for (const [name, load] of Object.entries(COMMANDS)) {
    const { describe, options } = await load();
    const help = await (await buildParser([name], Infinity, () => {})).getHelp();
    contents.push([`[${code(name)}](#conform-${name})`, describe]);
    sections.push(`## conform ${name}`, `\`\`\`text\n${help.trimEnd()}\n\`\`\``);
    // Each function of the library takes a signal.
    if ("signal" in options) sections.push(...describeLibraryOptions(options));
  }
  return [table(["Command", "What it does"], contents), ...sections].join("\n\n");
}
