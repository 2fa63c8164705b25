// Ends `npm test` with one line on what it did not run.
import { findLack } from "./needs.js";

const inWords = new Intl.ListFormat("en-GB");

function lackOf(test) {
  for (let suite = test.parent; suite.type === "suite"; suite = suite.parent) {
    const lack = findLack(suite.name);
    if (lack) return lack;
  }
  return undefined;
}

/** `lacks` has, for each skipped test, what it needs. */
export function describeLeftOut(lacks) {
  const needed = [...new Set(lacks)].sort();
  const skipped = lacks.length > 0 ? `, and ${lacks.length} more for want of ${inWords.format(needed)}` : "";
  return `Left out: the tests on real servers and in a browser${skipped}. To get them, run "npm run test:all" (see docs/internals/contributing.md).`;
}

export default class LeftOutReporter {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap(({ children }) => [...children.allTests("skipped")]);
    console.log(describeLeftOut(skipped.flatMap((test) => lackOf(test) ?? [])));
  }
}
