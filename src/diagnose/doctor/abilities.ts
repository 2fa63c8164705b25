// What works of an agent, as it is and with the cure.
import { firstDifference } from "../../assert/diff.js";
import { ABILITIES, type Ability } from "../../core/diagnosis.js";
import { type Fault, wasJudged } from "./faults.js";
import { findTouchedTool } from "./finding-details.js";
import { presumeAskedCall } from "./outside/asked-call.js";
import type { TestRequest } from "./question.js";
import type { TestedSetUp } from "./search.js";
import { isLive } from "./set-up.js";

type State = Omit<Ability, "name">;

/** By the end of their ids. The first of each list must have been judged for the ability to count as checked. */
const REQUESTS = {
  starts: ["first-request", "opening", "title-request"],
  reads: ["read-call", "tool-loop", "thinking-sent-back"],
  edits: ["edit-call", "indented-code", "quotes-and-backslashes", "unicode"],
  "parallel-calls": ["parallel-calls", "after-parallel-calls"],
};

/** A template may end a prompt otherwise than it begins the next turn, which costs a few tokens. */
const TURN_OPENING_CHARACTERS = 200;

const nameOf = ({ data }: TestRequest): string => data.id.slice(data.id.lastIndexOf("/") + 1);

const isOfContext = ({ finding }: Fault): boolean => finding?.rule === "context-overflow";

/** The agent starts, reads and edits all the same. */
function touchesOnlySideTools({ finding, test }: Fault, { tested }: TestedSetUp): boolean {
  const result = tested.find((ran) => ran.test === test)?.result;
  const mainTools = tested
    .filter((ran) => ["first-request", "read-call", "edit-call"].includes(nameOf(ran.test)))
    .flatMap((ran) => ran.test.data.expect?.tool_calls ?? [])
    .map(({ name }) => String(name));
  if (!finding || !result || mainTools.length === 0) return false;
  const tool = findTouchedTool(finding, result);
  if (tool) return !mainTools.includes(tool.name);
  const losesTools = finding.remedies?.some(({ code }) => code === "flatten-tools") ?? false;
  return losesTools && mainTools.every((name) => result.detail?.prompt?.includes(name));
}

function judgeRequests(names: string[], attempt: TestedSetUp): State {
  const counts = (fault: Fault): boolean =>
    names.includes(nameOf(fault.test)) && !isOfContext(fault) && !touchesOnlySideTools(fault, attempt);
  if (attempt.faults.some(counts)) return { state: "broken" };
  const wasChecked = attempt.tested.some(
    (ran) => nameOf(ran.test) === names[0] && wasJudged(ran) && !presumeAskedCall(ran),
  );
  return { state: wasChecked ? "works" : "unchecked" };
}

/** A server keeps the last prompt, and can use it up to the first difference. */
function judgeCache({ tested, setUp }: TestedSetUp): State {
  // A live server gets each request with other tools.
  if (isLive(setUp)) return { state: "unchecked" };
  const promptOf = (name: string) => tested.find(({ test }) => nameOf(test) === name)?.result.detail?.prompt;
  const [first, later] = [promptOf("first-request"), promptOf("tool-loop")];
  if (!first || !later) return { state: "unchecked" };
  const kept = firstDifference(first, later);
  if (first.length - kept <= TURN_OPENING_CHARACTERS) return { state: "works" };
  const share = Math.floor((100 * kept) / first.length);
  return { state: "limited", note: `a later turn keeps only ${share}% of the first prompt` };
}

function judgeRoom({ faults, mayLackRoom, tested, setUp }: TestedSetUp): State {
  if (faults.some(isOfContext)) return { state: "broken" };
  const wasMeasured = tested.some(({ test, result }) =>
    isLive(setUp) ? test.room : result.attempts.some(({ reply }) => reply),
  );
  return { state: wasMeasured && !mayLackRoom ? "works" : "unchecked" };
}

function judge(name: Ability["name"], attempt: TestedSetUp): State {
  if (name === "cache") return judgeCache(attempt);
  return name === "context" ? judgeRoom(attempt) : judgeRequests(REQUESTS[name], attempt);
}

export const listAbilities = (start: TestedSetUp, cured: TestedSetUp): Ability[] =>
  ABILITIES.map((name) => {
    const [before, after] = [judge(name, start), judge(name, cured)];
    if (before.state === "broken" && after.state === "unchecked")
      return { name, state: "broken", note: "the cure may not be enough" };
    const needsCure = after.state === "works" && before.state !== "works";
    return needsCure ? { name, state: "fixable" } : { name, ...after };
  });
