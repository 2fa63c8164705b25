// Tells a build that cannot read a model's calls at all from one that fails on some of them.
import { listErrors } from "./faults.js";
import type { Search, TestedSetUp } from "./search.js";
import { applyChanges } from "./set-up.js";

const PLAINEST_CALL = "template/one-call";

/** The server's settings have been put right as far as they can be, so only its code is left. */
export async function needsNewerServer({ question, runner }: Search, best: TestedSetUp): Promise<boolean> {
  const ofThisBuild = best.changes.filter(({ server, repair }) => !server && !repair);
  const setUp = applyChanges(question.base, ofThisBuild);
  const { required, guards } = await question.listRequests(setUp);
  const plainest = [...required, ...guards].filter(({ data }) => data.id === PLAINEST_CALL);
  if (plainest.length === 0) return false;
  return (await runner.runAll(setUp, plainest)).some(({ result }) => {
    const gaveCall = result.attempts.some(({ reply }) => reply?.tool_calls?.length);
    const errors = listErrors(result);
    const liesInSettings = errors.some(({ remedies }) =>
      remedies?.some(({ code }) => code === "enable-tools"),
    );
    return !gaveCall && !liesInSettings && errors.some(({ layer }) => layer === "server");
  });
}
