// Renews what the reference pages take from the code. Build first. A folder as the argument writes the pages there.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describeCommands } from "./reference/commands.js";
import { describeKnownFaults } from "./reference/known-faults.js";
import { describeAdapters, describeFormats, describeRules } from "./reference/tables.js";

const FOLDER = fileURLToPath(new URL("../docs/reference", import.meta.url));
const NOTICE =
  '<!-- The part between the marks "generated" and "end" is generated. To renew it, build and run: node scripts/write-reference.js -->';
const GENERATED = /(?<=^<!-- generated -->\n).*?(?=^<!-- end -->$)/ms;

const PAGES = {
  "commands.md": describeCommands,
  "rules.md": describeRules,
  "adapters.md": describeAdapters,
  "formats.md": describeFormats,
  "known-faults.md": describeKnownFaults,
};

for (const [name, describe] of Object.entries(PAGES)) {
  const page = readFileSync(join(FOLDER, name), "utf8");
  if (!page.startsWith(NOTICE) || !GENERATED.test(page))
    throw new Error(`${name} must have both marks, and start with ${NOTICE}`);
  const generated = await describe();
  writeFileSync(
    join(process.argv[2] ?? FOLDER, name),
    page.replace(GENERATED, () => `\n${generated}\n\n`),
  );
}
