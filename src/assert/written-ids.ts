import type { RuleContext } from "./rule-context.js";

/** For each call in the raw output, the id that the model wrote. The reference parser makes one up for the others. */
export function readWrittenIds({
  reading,
  attempt: { raw = "" },
}: RuleContext): (string | null)[] | undefined {
  if (!reading) return undefined;
  const syntax = reading.spans
    .filter(({ type }) => type === "marker" || type === "name")
    .map(({ start, end }) => raw.slice(start, end))
    .join("");
  return reading.reply.calls.map(({ id }) => (id !== null && syntax.includes(id) ? id : null));
}
