/** @param {string} text */
export const code = (text) => `\`${text}\``;

/** @param {string[]} cells */
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export const table = (headings, rows) => [headings, headings.map(() => "---"), ...rows].map(row).join("\n");
