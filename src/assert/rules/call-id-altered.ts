// Some models write the ids of their calls, and copy the form of those that they find in the history.
import { DIALECTS } from "../../apis/dialects.js";
import { changeClient, defineFault, tryOtherBuild } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { ToolCall } from "../../core/reply.js";
import type { Previous } from "../conversations.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { ON_REQUEST } from "../rule-properties.js";
import { tryAdapter } from "./proxy-advice.js";
import { asWarning, type Blame, error, warning } from "./verdict.js";

/** A shorter id is only a number in the turn, which the template counts for itself. */
const SHORTEST_ID = 6;

type IdParams = { written: string; sent: string; by: "client" | "server" };

const idAltered = defineFault(
  "id-altered",
  ({ written, sent, by }: IdParams) =>
    `The model wrote the call id ${written}, and the ${by} changed it to ${sent || "none"}.`,
);

const BY_CLIENT: Blame = [
  "client",
  [
    changeClient(
      "keep-call-ids",
      "Send each id back exactly as it came. This model copies the form of earlier ids, and the server may not read another.",
    ),
    tryAdapter("keep-call-ids"),
  ],
];
const BY_SERVER: Blame = [
  "server",
  tryOtherBuild("The model sees the changed id in its history. Compare builds, or use the chat API."),
];

/** No server makes up an id that holds the tool's name in this form. */
const namesItsTool = ({ id, name }: ToolCall): boolean => id?.replace(/:\d+$/, ":") === `functions.${name}:`;

function findWrittenId({ attempt, writtenIds }: Previous, index: number): string | undefined {
  const calls = attempt.reply?.calls ?? [];
  const given = calls[index];
  // Where the server lost a call, the places of the others say nothing.
  const inOutput = writtenIds?.length === calls.length ? writtenIds[index] : undefined;
  const id = inOutput ?? (given && namesItsTool(given) ? given.id : undefined);
  return id && id.length >= SHORTEST_ID ? id : undefined;
}

function checkCall({ attempt: { prompt } }: RuleContext, previous: Previous, index: number): Verdict[] {
  const { sentBack } = previous;
  const given = previous.attempt.reply?.calls ?? [];
  const [call, written] = [sentBack.calls[index], findWrittenId(previous, index)];
  const sent = call?.id ?? "";
  if (written === undefined || call?.name !== given[index]?.name || sent === written) return [];
  // A client may put the calls of a turn into another order.
  if (given.some(({ id }, other) => other !== index && id === sent)) return [];

  const shown = quote(`request.${sentBack.path}`, sent);
  const reachesModel = prompt !== undefined && sent !== "" && prompt.includes(sent);
  if (sent === (given[index]?.id ?? ""))
    return reachesModel ? [warning(idAltered({ written, sent, by: "server" }), BY_SERVER, shown)] : [];
  const verdict = error(idAltered({ written, sent, by: "client" }), BY_CLIENT, shown);
  // Some templates write the ids anew.
  return [prompt === undefined || reachesModel ? verdict : asWarning(verdict)];
}

export const callIdAltered: Rule = {
  id: "call-id-altered",
  description:
    "An id that the model wrote comes back changed in the next request. It is a warning if the prompt does not show the changed id, or if the server changed it.",
  blames: "client or server",
  ...ON_REQUEST,
  spansTurns: true,
  warningIsWorthCuring: true,
  check(context) {
    const { previous } = context;
    if (!previous || !DIALECTS[context.subject.api].callsHaveIds(previous.attempt)) return [];
    const [first] = previous.sentBack.calls.flatMap((_, index) => checkCall(context, previous, index));
    return first ? [{ ...first, recurs: true }] : [];
  },
};
