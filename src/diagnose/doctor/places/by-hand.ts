// An edit in words, for a place that the doctor cannot read or write safely.
import type { StartEdit, Step } from "../../../engines/places.js";

/** `where` is such as "the script /opt/start.sh". `then` is the sentence that follows. */
export function writeByHand({ add, drop, variables }: StartEdit, where: string, then: string): Step[] {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return [
    ...(drop.length > 0 ? [{ text: `In ${where}, take out ${drop.join(" and ")}.` }] : []),
    ...(add.length > 0
      ? [{ text: `In ${where}, give the server these flags, in place of any earlier use:`, words: add }]
      : []),
    ...(assignments.length > 0
      ? [{ text: `In ${where}, give the server these variables:`, words: assignments }]
      : []),
    { text: then },
  ];
}
