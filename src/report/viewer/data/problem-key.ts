import { fingerprintOf } from "../../../core/result.js";
import type { Fault } from "../../page/entry.js";

/** One fault under two rules: an error comes as a status or as an event, and a wrong reply is also not the expected one. */
const SAME_FAULTS: [RegExp, string][] = [
  [/^stream-error\/(\w+)\/error-event/, "server-error/$1/error-status"],
  [/^expectation\/server\/not-as-expected/, "parse-differs/server/not-as-written"],
];

export const kindOfProblem = ({ severity, known }: Pick<Fault, "severity" | "known">) =>
  known ? "known" : severity;

/** The same for one fault, whether it is an error, a warning or known. Two known faults can have one fingerprint. */
export function faultKey(fault: Fault): string {
  const fingerprint = SAME_FAULTS.reduce((text, same) => text.replace(...same), fingerprintOf(fault));
  return [fingerprint, fault.knownAs].filter(Boolean).join(":");
}

/** The same for the findings that share a row of the overview. */
export const problemKey = (fault: Fault): string => `${kindOfProblem(fault)}:${faultKey(fault)}`;
