// keep-reasoning and keep-call-ids: they put back into the history what the client dropped or rewrote.

import { DIALECTS } from "../../apis/dialects.js";
import { SHAPES } from "../../apis/shapes.js";
import { type AdapterName, defineChange } from "../../core/adapters.js";
import type { Reply } from "../../core/reply.js";
import type { Api } from "../../core/request.js";
import { asString, type Json, type JsonObject } from "../../util/json.js";
import { plural } from "../../util/text.js";
import { HistoryDigest, readTurns } from "./history-digest.js";
import type { ReplyMemory, SentBack } from "./reply-memory.js";
import { type Adapted, listTurns, unchanged, withTurns } from "./turns.js";

const keptReasoning = defineChange(
  "keep-reasoning",
  "restored",
  ({ count }: { count: number }) => `Put the reasoning back into ${plural(count, "earlier turn")}.`,
);
const keptIds = defineChange(
  "keep-call-ids",
  "restored",
  ({ count }: { count: number }) => `Gave ${plural(count, "earlier call")} the server's id again.`,
);

/** The turns of one reply, and those that follow it up to the next reply. */
interface Round {
  reply: JsonObject[];
  after: JsonObject[];
}

/** The first round is what comes before any reply. */
function splitIntoRounds(api: Api, turns: JsonObject[]): Round[] {
  let round: Round = { reply: [], after: [] };
  const rounds = [round];
  for (const turn of turns) {
    const isReply = SHAPES[api].kindOf(turn) === "assistant";
    if (isReply && round.after.length > 0) {
      round = { reply: [], after: [] };
      rounds.push(round);
    }
    (isReply ? round.reply : round.after).push(turn);
  }
  return rounds;
}

/** The place of the reply to this request. */
export function identifyPlace(api: Api, request: JsonObject, clientKey: string): string {
  const history = new HistoryDigest(api, request, clientKey);
  // The Responses API takes a text in place of a first turn.
  const text = request[DIALECTS[api].edits.turnsField];
  const turns = typeof text === "string" ? [{ role: "user", content: text }] : listTurns(api, request);
  for (const { reply, after } of splitIntoRounds(api, turns)) {
    history.addReply(reply);
    history.addHeard(after);
  }
  return history.place;
}

/** From the id that the client sends to the one that it was given. */
function pairChangedIds(sent: SentBack, given: Reply): Map<string, string> {
  const sentIds = sent.calls.map(({ id }) => id ?? "");
  // With one id for two calls, their results cannot be told apart.
  if (new Set(sentIds).size < sentIds.length) return new Map();
  // The client has only put equal calls into another order.
  if (sentIds.every((id) => given.calls.some((call) => call.id === id))) return new Map();
  const pairs = sentIds.map((id, index) => [id, given.calls[index]?.id ?? id] as const);
  return new Map(pairs.filter(([from, to]) => from !== to));
}

export function keepHistory(
  api: Api,
  request: JsonObject,
  clientKey: string,
  memory: ReplyMemory,
  adapters: readonly AdapterName[],
): Adapted {
  const shape = SHAPES[api];
  const history = new HistoryDigest(api, request, clientKey);
  const restored = { reasoning: 0, ids: 0 };

  function restore({ reply, after }: Round): JsonObject[] {
    const said = readTurns(api, reply);
    const sent = {
      content: said.map(({ text }) => text).join(""),
      calls: said.flatMap(({ calls }) => calls),
    };
    const given = reply.length > 0 ? memory.find(history.place, sent) : undefined;
    history.addReply(reply);
    history.addHeard(after);
    if (!given) return [...reply, ...after];

    // Some clients send the reasoning back inside the content. Blank reasoning counts as there, too.
    const wantsReasoning =
      adapters.includes("keep-reasoning") && !sent.content.includes(given.reasoning.trim());
    const thought = wantsReasoning ? shape.withReasoning(reply, given.reasoning) : reply;
    if (thought !== reply) restored.reasoning++;
    const turns = [...thought, ...after];
    if (!adapters.includes("keep-call-ids")) return turns;
    const ids = pairChangedIds(sent, given);
    restored.ids += ids.size;
    const rename = (id: Json | undefined): Json | undefined => ids.get(asString(id)) ?? id;
    return turns.map((turn) => shape.withCallIds(turn, rename));
  }

  const turns = splitIntoRounds(api, listTurns(api, request)).flatMap(restore);
  const changes = [
    ...(restored.reasoning > 0 ? [keptReasoning({ count: restored.reasoning })] : []),
    ...(restored.ids > 0 ? [keptIds({ count: restored.ids })] : []),
  ];
  return changes.length > 0 ? { request: withTurns(api, request, turns), changes } : unchanged(request);
}
