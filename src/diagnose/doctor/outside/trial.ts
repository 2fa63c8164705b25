// How the runner tries one of an agent's short requests on a live server.
import { unjudged } from "../../../assert/judge.js";
import type { Api } from "../../../core/request.js";
import type { Result } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import type { Target } from "../../../replay/target.js";
import type { JsonObject } from "../../../util/json.js";
import type { RoomVerdict } from "../room-to-work.js";
import type { Allowance } from "./allowance.js";
import type { Room } from "./room.js";

export type OutsideTrial =
  /** `fit` leaves out of a request what this model would never be sent. */
  | { target: Target; allowance: Allowance; fit(api: Api, request: JsonObject): JsonObject; room?: undefined }
  /** It is not sent. `needsRemedies` asks to leave some of the allowance for those. */
  | { target?: undefined; room: Pick<Room, "judge" | "judgeByFacts"> };

export function toRoomResult(
  subject: Subject,
  label: string,
  { fault, condition }: RoomVerdict,
): { result: Result; presumptions: string[] } {
  const result = unjudged(subject, label, "skip");
  return {
    result: { ...result, status: fault ? "fail" : "pass", findings: fault ? [fault] : [] },
    presumptions: condition ? [condition.text.replace(/^if /, "")] : [],
  };
}

/** As the rest of the verdict's line. */
export function describePresumptions(tested: readonly { presumptions?: string[] }[]): string | undefined {
  const clauses = [...new Set(tested.flatMap(({ presumptions = [] }) => presumptions))];
  return clauses.length > 0 ? `if ${clauses.join(", and if ")}` : undefined;
}
