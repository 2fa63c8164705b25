// An edit in words, for a place that the doctor cannot read or write safely.
import type { Step } from "../../../engines/places.js";
import type { StartChange } from "./start.js";

/** `where` is such as "the script /opt/start.sh". `then` is the sentence that follows. */
export function writeByHand(change: StartChange, where: string, then: string): Step[] {
  const { add, variables, otherServer, unset = [] } = change;
  const drop = [...change.drop, ...unset];
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return [
    ...(otherServer
      ? [{ text: `In ${where}, run this in place of the server:`, words: otherServer.slice(0, 1) }]
      : []),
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
