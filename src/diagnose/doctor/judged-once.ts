// Subjects on one set-up share the template's cases, and a search comes back to the same changes. Each is judged once.

import { stringifyJson } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import type { TestRequest } from "./question.js";
import type { RequestRunner, TestedRequest } from "./request-runner.js";
import { applyChanges, type SetUp, type SetUpChange } from "./set-up.js";

type Judged = WeakMap<TestRequest, Promise<TestedRequest>>;

const byBase = new WeakMap<SetUp, Map<string, Judged>>();

export const nameChanges = (changes: readonly SetUpChange[]): string =>
  stringifyJson(changes.map(({ step }) => step));

export function runOnce(
  runner: RequestRunner,
  base: SetUp,
  changes: readonly SetUpChange[],
  requests: readonly TestRequest[],
): Promise<TestedRequest[]> {
  const setUp = applyChanges(base, changes);
  // A live server's requests go in order, and each depends on what is left of its allowance.
  if (requests.some(({ outside, room }) => outside ?? room)) return runner.runAll(setUp, requests);
  const byChanges = remember(byBase, base, () => new Map());
  const judged = remember(byChanges, nameChanges(changes), () => new WeakMap());

  const fresh = requests.filter((test) => !judged.has(test));
  if (fresh.length > 0) {
    const running = runner.runAll(setUp, fresh);
    for (const [at, test] of fresh.entries())
      judged.set(
        test,
        running.then((all) => all[at] as TestedRequest),
      );
  }
  return Promise.all(requests.map((test) => judged.get(test) as Promise<TestedRequest>));
}
