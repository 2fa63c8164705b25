// Which of the scenarios a writer of the corpus is given.
import { listScenarios } from "../../dist/cases/scenarios.js";
import { API_CONVENTIONS, leadMessages } from "../../dist/oracle/turn.js";
import { TRAIN } from "./tools.js";

const RESULTS = { next_train: "18:42 from platform 5", set_oven: "Heating" };

/** The messages of an earlier turn with these calls, and of their results. */
export function readHistory(...calls) {
  const earlier = calls.map((call) => ({ result: RESULTS[call.name], ...call }));
  return leadMessages({ ask: "", earlier }, API_CONVENTIONS).slice(1);
}

function suits(writer, { tags, thinkingOff, earlier = [] }) {
  if (thinkingOff) return writer.think && !writer.alwaysThinks;
  if (tags.includes("draft")) return writer.think;
  return earlier.length < 2 || !writer.refusesParallelHistory;
}

/** `writer` and `markers` are those of the format at hand. */
export function scenarios(writer, markers) {
  // Where a marker in the reasoning would start a real call or a new message, the draft has none.
  const draftedCall = writer.draftIsCall || writer.oneCall ? undefined : writer.say("", [TRAIN]).trim();
  const all = listScenarios({ markers, draftedCall });
  if (writer.opens) all["reasoned-call"].tags.push("thinking-open");
  const suited = Object.entries(all).filter(([, scenario]) => suits(writer, scenario));
  return Object.fromEntries(
    suited.map(([name, scenario]) => [
      name,
      { ...scenario, history: scenario.earlier && readHistory(...scenario.earlier) },
    ]),
  );
}
