// What a client got in place of the server's reply, as the recording keeps it.
import type { IncomingMessage } from "node:http";
import { defineChange } from "../../core/adapters.js";
import type { SideEvidence } from "../../core/exchange.js";
import { flatHeaders } from "../../util/http.js";
import type { Rewriter } from "../rewriting/edits.js";

const callsRestored = defineChange(
  "flatten-tools",
  "calls-restored",
  ({ tools }: { tools: string[] }) =>
    `Gave the client the calls of ${tools.join(", ")} in the form that it declared.`,
);
const describeCompletion = (): string => "Added the fields that the SDK's stream helper needs to the events.";
const completedForRepair = defineChange("repair", "stream-completed", describeCompletion);
const completedForTools = defineChange("flatten-tools", "stream-completed", describeCompletion);
const answerWithheld = defineChange(
  "tools-before-format",
  "answer-withheld",
  () => "Kept this answer from the client, since it is not in the response format.",
);
const emptyWithheld = defineChange(
  "retry-empty",
  "empty-withheld",
  () => "Kept this reply from the client and asked again, since it has no answer and no call.",
);

export interface Delivery
  extends Pick<SideEvidence, "clientResponse" | "replyChanges" | "withheld" | "askedRaw"> {
  /** A repair that was decided on counts only if the client got it. */
  repaired: boolean;
}

export function describeDelivery(
  reply: IncomingMessage,
  rewriter: Rewriter | undefined,
  body: Buffer,
  repairs: boolean,
): Delivery {
  const { repaired = false, withheld, restored = [], completed, askedRaw } = rewriter?.outcome ?? {};
  const describeWithheld = withheld === "empty" ? emptyWithheld : answerWithheld;
  if (withheld) return { repaired: false, withheld: true, replyChanges: [describeWithheld({})] };
  const changes = [
    ...(restored.length > 0 ? [callsRestored({ tools: restored })] : []),
    ...(completed ? [(repairs ? completedForRepair : completedForTools)({})] : []),
  ];
  if (!repaired && !askedRaw && changes.length === 0) return { repaired };
  const { status = reply.statusCode ?? 0, contentType } = rewriter ?? {};
  const headers = { ...flatHeaders(reply), ...(contentType && { "content-type": contentType }) };
  const replyChanges = changes.length > 0 ? changes : undefined;
  return { repaired, replyChanges, askedRaw, clientResponse: { status, headers, body, chunks: [] } };
}
