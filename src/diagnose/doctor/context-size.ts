// The puppet gets all the context that it needs, so the size of the real one is checked by counting.

import type { Case } from "../../cases/schema.js";
import type { Finding, Result } from "../../core/result.js";
import type { ContextLimit } from "../../engines/set-up.js";
import {
  judgeRoom,
  measurePrompt,
  ROOM_TO_WORK,
  type RoomVerdict,
  spellNumber,
  standInForPrompt,
  type TokenRange,
  withDemand,
} from "../../replay/room-to-work.js";
import type { JsonObject } from "../../util/json.js";
import { nameAgentKey } from "./agent-settings.js";
import type { Question } from "./question.js";
import type { TestedRequest } from "./request-runner.js";
import type { TestedSetUp } from "./search.js";
import { isLive, type SetUp, type SetUpChange } from "./set-up.js";

const SMALLEST_ROOMY_CONTEXT = 32_768;

type ChangedSetUp = Pick<TestedSetUp, "setUp" | "changes">;

function readPrompt({ detail, attempts }: Result): string | undefined {
  if (!detail || !attempts.some(({ reply }) => reply)) return detail?.prompt;
  return detail.prompt ?? standInForPrompt(detail.request);
}

/** What the running server reports holds until a change sets another size. */
async function findLimit(base: SetUp, { setUp, changes }: ChangedSetUp, request: JsonObject) {
  const isAsItRuns = setUp.server.engine === base.server.engine && !changes.some(({ context }) => context);
  const runningSize = isAsItRuns ? base.server.running?.model.contextSize : undefined;
  const limit = await setUp.server.findContext(setUp, request, runningSize);
  const trained = setUp.server.findTrainedContext(setUp);
  if (trained === undefined || limit.size !== trained) return limit;
  return { ...limit, advice: `Use a model that was trained for more than ${spellNumber(trained)} tokens.` };
}

/** The agent's limit on replies is a setting of the user's, so the profile's own proves no fault. */
function judgeReplyLimit(prompt: TokenRange, limit: ContextLimit, { request, client }: Case): RoomVerdict {
  const asked = Number(request.max_completion_tokens ?? request.max_tokens ?? 0);
  if (!limit.reservesReply || limit.size === undefined) return {};
  const tokens = prompt.most + ROOM_TO_WORK + asked;
  if (asked === 0 || tokens <= limit.size) return {};
  const key = nameAgentKey(client, "replyLimit");
  const text = `its limit on a reply is set lower than the usual ${spellNumber(asked)} tokens${key ? `, with ${key}` : ""} (the server takes that limit out of a context of ${spellNumber(limit.size)})`;
  return { condition: { tokens, text } };
}

async function judgeAgentsRequest(prompt: string, limit: ContextLimit, setUp: SetUp, sent: Case) {
  const tokens = await measurePrompt(prompt, limit, setUp.server, setUp);
  const verdict = judgeRoom(tokens, limit);
  return verdict.fault || verdict.condition ? verdict : judgeReplyLimit(tokens, limit, sent);
}

export async function judgeContext(
  { kind, base }: Pick<Question, "kind" | "base">,
  { test, result, roomCondition }: TestedRequest,
  changed: ChangedSetUp,
): Promise<RoomVerdict> {
  const { neededTokens, data } = test;
  if (isLive(changed.setUp)) return { condition: roomCondition };
  if (neededTokens !== undefined) {
    const limit = await findLimit(base, changed, data.request);
    return judgeRoom({ least: neededTokens, most: neededTokens }, limit, 0);
  }
  const prompt = kind === "agent" ? readPrompt(result) : undefined;
  if (prompt === undefined) return {};
  const limit = await findLimit(base, changed, data.request);
  return withDemand(await judgeAgentsRequest(prompt, limit, changed.setUp, data), data.client, limit);
}

/** The one that asks for most. */
export function findCondition(verdicts: readonly RoomVerdict[]): string | undefined {
  const conditions = verdicts.flatMap(({ condition }) => condition ?? []);
  return conditions.toSorted((one, other) => other.tokens - one.tokens)[0]?.text;
}

/** Room for the prompt to double, as far as the model was trained for it. */
export function chooseContextSize({ params }: Finding, trained = Infinity): number {
  const { promptTokens = 0, leastContext = 0 } = params ?? {};
  const doubled = 2 ** Math.ceil(Math.log2(Math.max(2 * Number(promptTokens), Number(leastContext))));
  return Math.min(Math.max(doubled, SMALLEST_ROOMY_CONTEXT), trained);
}

export async function* raiseContext(finding: Finding, setUp: SetUp): AsyncGenerator<SetUpChange> {
  const { params } = finding;
  const size = chooseContextSize(finding, setUp.server.findTrainedContext(setUp));
  const settings = size > Number(params?.contextSize) && (await setUp.server.giveContext(size, setUp));
  const step = `Give each request a context of ${size} tokens.`;
  const caveat = "The size of the context was only checked by counting, and a larger one takes more memory.";
  if (settings) yield { ...settings, step, caveat, context: size };
}
