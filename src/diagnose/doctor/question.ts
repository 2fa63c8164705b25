// What the doctor is asked about: one agent, case or exchange, and the requests that stand for it.
import type { Case } from "../../cases/schema.js";
import type { Observed } from "../../core/observation.js";
import type { Reply } from "../../core/reply.js";
import type { Api } from "../../core/request.js";
import type { Finding } from "../../core/result.js";
import type { Target } from "../../replay/target.js";
import type { JsonObject } from "../../util/json.js";
import type { Allowance } from "./outside/allowance.js";
import type { Room } from "./outside/room.js";
import type { SetUp } from "./set-up.js";

interface OutsideTrial {
  target: Target;
  allowance: Allowance;
  /** Leaves out of a request what this model would never be sent. */
  fit(api: Api, request: JsonObject): JsonObject;
}

export interface TestRequest {
  data: Case & { id: string };
  /** Where the user has it. Absent if the doctor made it. */
  origin?: { file: string };
  /** It holds the user's own prompt, which they have stored nowhere. It is saved only when they ask. */
  isPrivate?: boolean;
  /** The replies before it in its conversation, from which adapters restore what a client dropped. */
  earlier?: { api: Api; request: JsonObject; reply: Reply }[];
  /** For a fault that shows only from one turn to the next: the turn before. */
  previous?: TestRequest;
  /** The tokens that its prompt needed when a context was too small for it. */
  neededTokens?: number;
  /** Where no raw output was captured: what the server replied, which stands in for a replay. */
  recordedReply?: Observed;
  /** A real model wrote its output, and the recorded server read that well. */
  hasPassed?: boolean;
  /** It is one of an agent's short requests to a live server, each of which is tried in a way of its own. */
  outside?: OutsideTrial;
  /** It is not sent, and stands for the room that the agent has on a live server. */
  room?: Room;
  /** What it leaves out and must hold, as a clause that can follow "if". */
  presumes?: string;
  /** The rules whose warnings count as faults here, since a cure is sought for them. */
  strictRules?: string[];
}

export interface TestRequests {
  /** A fault in one of these is a fault of the subject. */
  required: TestRequest[];
  /** These only have to go on passing. */
  guards: TestRequest[];
  /** Those guards whose failure is worth a remark, since the agent sends them now and then. */
  occasional?: TestRequest[];
}

export interface Question {
  subject: string;
  /** The subject, as a sentence names it. */
  title: string;
  kind: "agent" | "case" | "exchange";
  base: SetUp;
  /** Outputs are written by the set-up's template, so they can change with it. Ids stay the same. */
  listRequests(setUp: SetUp): Promise<TestRequests>;
  /** For an exchange: what was found in it, and the build on which it happened. */
  recorded?: { findings: Finding[]; build?: string; similar: string[] };
}
