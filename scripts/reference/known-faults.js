import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { KNOWN_ENGINES } from "../../dist/engines/all.js";
import { demandSameNames, readDescriptions } from "./descriptions.js";
import { code, table } from "./markdown.js";

const FILE = "known-faults.yaml";

/** @typedef {import("../../dist/core/known-fault.js").KnownFault} KnownFault */
/** @typedef {{ fault: string, firstBad?: string, goneBy?: string }} Description */
/** @typedef {{ heading: string, introduction: string, faults: Record<string, Description> }} Section */

/**
 * A fault has several entries if it went away for some formats only.
 * @param {KnownFault[]} entries
 */
const describeEnd = (entries) =>
  entries
    .filter(({ goneBy }) => goneBy)
    .map(({ goneBy, formats = [] }) =>
      entries.length > 1 ? `${goneBy}, for ${formats.map(code).join(" and ")}` : goneBy,
    )
    .join("; ");

/**
 * @param {Section} section
 * @param {readonly KnownFault[]} recognised
 */
function describeEngine({ heading, introduction, faults }, recognised) {
  const rows = Object.entries(faults).map(([name, { fault, firstBad = "", goneBy = "" }]) => {
    const entries = recognised.filter((entry) => entry.name === name);
    return {
      Case: `[${code(name)}](../../cases/faults/${name}.yaml)`,
      Fault: entries.length > 0 ? fault : `${fault} Findings do not name it.`,
      "First bad": firstBad,
      "Gone by": describeEnd(entries) || goneBy,
    };
  });
  const columns = /** @type {const} */ (["Case", "Fault", "First bad", "Gone by"]).filter((column) =>
    rows.some((row) => row[column]),
  );
  const cells = rows.map((row) => columns.map((column) => row[column]));
  return [`## ${heading}`, introduction, table(columns, cells)];
}

export function describeKnownFaults() {
  /** @type {Record<string, Section>} */
  const sections = readDescriptions(FILE);
  const cases = readdirSync(new URL("../../cases/faults", import.meta.url))
    .filter((name) => name.endsWith(".yaml"))
    .map((name) => basename(name, ".yaml"));
  const described = Object.values(sections).flatMap(({ faults }) => Object.keys(faults));
  demandSameNames(FILE, described, cases);
  return KNOWN_ENGINES.flatMap(({ traits: { id, knownFaults = [] } }) => {
    const section = sections[id];
    const lacking = knownFaults.find(({ name }) => !section?.faults[name]);
    if (lacking) throw new Error(`scripts/reference/${FILE} lacks ${lacking.name} under ${id}`);
    return section ? describeEngine(section, knownFaults) : [];
  }).join("\n\n");
}
