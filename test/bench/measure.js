import { cleanUp } from "../support/cli.js";
import { lacking } from "../support/needs.js";

export async function timed(work) {
  const started = performance.now();
  const value = await work();
  return { value, seconds: (performance.now() - started) / 1000 };
}

export function table(head, rows) {
  const rule = head.map((_, column) => (column === 0 ? "---" : "--:"));
  console.log(`${[head, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}

/** `measure` returns whether its figures are within their bounds. */
export async function benchmark(needs, measure) {
  const lack = lacking(...needs);
  if (lack) return console.log(`Skipped: this benchmark ${lack}\n`);
  if (!(await measure().finally(cleanUp))) {
    console.log("A figure is out of bounds.\n");
    process.exitCode = 1;
  }
}
