// What the doctor's verdicts hold for, in words.
import type { Check, CheckedOn } from "../../../core/diagnosis.js";
import { groupBy } from "../../../util/group-by.js";
import { describeEngine } from "../../column-names.js";

type Fact = [name: string, value: string];

const MAX_NAMES = 8;
const DIGEST_LENGTH = 12;

const EVIDENCE = {
  puppet:
    "A scripted model, whose output your server's own code read. It does not show what your model writes.",
  live: "What the running server reported and answered. A live model may answer otherwise another time.",
  recording: "The recording, log or pasted text alone. No server was asked.",
};

function nameSubjects(checks: Check[]): string {
  const names = checks.slice(0, MAX_NAMES).map(({ subject }) => subject);
  return names.join(", ") + (checks.length > MAX_NAMES ? ` and ${checks.length - MAX_NAMES} more` : "");
}

function listFacts({ server = "It is not known.", engine, model, template, evidence }: CheckedOn): Fact[] {
  const source = template && `From ${template.source}, SHA-256 ${template.sha256.slice(0, DIGEST_LENGTH)}`;
  const ofServer: Fact[] = [
    ["Model", model ?? "None was named."],
    ["Template", source ?? "The server chose it."],
  ];
  return [
    ["Server", engine ? `${server}: ${describeEngine(engine)}` : server],
    ...(evidence === "recording" ? [] : ofServer),
    ["Evidence", EVIDENCE[evidence]],
  ];
}

const NOT_STORED: Fact = [
  "Set-up",
  "This diagnosis does not say on which server, model and template it was made.",
];

/** One list of facts for the subjects that share a set-up. */
export const describeSetUps = (checks: Check[]): Fact[][] =>
  [...groupBy(checks, ({ checked_on }) => JSON.stringify(checked_on)).values()].map((group) => {
    const checkedOn = group[0]?.checked_on;
    return [["Checked", nameSubjects(group)], ...(checkedOn ? listFacts(checkedOn) : [NOT_STORED])];
  });
