// Runs one case on a puppet, and checks what was said.
import { withStream } from "../../apis/chat.js";
import { DIALECTS, lossesOf } from "../../apis/dialects.js";
import { templateHasThinking } from "../../formats/registry.js";
import type { Task } from "../../llama/log.js";
import { ConformError } from "../../model/errors.js";
import { type JsonObject, stringifyJson } from "../../model/json.js";
import { asNumber } from "../../model/number.js";
import type { Attempt, Failure, Observation, Observed, Refusal } from "../../model/observation.js";
import { untilStopString } from "../../model/request.js";
import { flagValue } from "../../model/server-args.js";
import { withTokenLimit } from "./cue.js";
import { answeringPlainly, hasThinking, isRequestOnly, type Part } from "./part.js";
import { type Placement, place, type Unrendered } from "./placement.js";
import type { Lane } from "./pool.js";
import { findRefusal } from "./script.js";
import type { Stage } from "./stage.js";
import { type Take, takesOf } from "./takes.js";
import { withTruePrompt } from "./true-prompt.js";
import { CUE_RANGE } from "./vocabulary.js";

/** How long the log may trail a reply, and an error that came before any token. */
const LOG_WAIT_MS = 10_000;
const LOG_WAIT_AFTER_ERROR_MS = 500;

/** Past this many characters of request and output, a server that is silent may only be slow. */
const LARGE_CASE = 100_000;
const REQUEST_ONLY =
  "It has no output, so it got a plain answer. Only its request and its prompt were judged";

async function explainLostConnection(
  stage: Stage,
  { subject, output }: Part,
  failure: Failure,
): Promise<void> {
  const death = await stage.explainLoss();
  const size = stringifyJson(subject.request).length + output.length;
  if (!death && size > LARGE_CASE)
    throw new ConformError(
      `${subject.id}: with ${size} characters, the case is too large for the puppet's limit of ${stage.binary.timeoutMs / 1000} s. Raise --timeout`,
    );
  failure.message = death ?? failure.message;
}

async function ask(stage: Stage, part: Part, request: JsonObject): Promise<[Attempt, Task | undefined]> {
  const { server, client } = stage;
  const dialect = DIALECTS[part.subject.api];
  let task: Task | undefined;
  const onStart = (started: Task): void => {
    task = started;
  };
  server.log.on("start", onStart);
  const { attempt } = dialect.decodeReply(await client.post(dialect.path, request), request);
  if (attempt.failure?.kind === "connection") await explainLostConnection(stage, part, attempt.failure);
  else {
    await server.log.waitFor(() => task, attempt.failure ? LOG_WAIT_AFTER_ERROR_MS : LOG_WAIT_MS);
    if (task) await server.log.waitFor(() => task?.finished || undefined, LOG_WAIT_MS);
  }
  server.log.off("start", onStart);
  if (!attempt.failure && (!task?.decoded || task.tokens.length !== task.decoded))
    throw new ConformError(
      `${server.command[0]} does not log every token, so what the puppet said cannot be checked`,
    );
  return [attempt, task];
}

async function play(stage: Stage, part: Part, take: Take, stream: boolean): Promise<[Attempt, Refusal?]> {
  const { api } = part.subject;
  let task: Task | undefined;
  const send = async (): Promise<Attempt> => {
    const asked = await ask(stage, part, withStream(take.request, stream));
    task = asked[1];
    return asked[0];
  };
  const attempt = await (api === "chat" ? send() : withTruePrompt(stage, api, take.request, send));
  const said = task?.tokens ?? [];
  const vanished = take.script.filter(
    ({ id, piece }, at) => piece.kind === "marker" && piece.text && said[at]?.id === id && !said[at]?.piece,
  );
  // A stop string in a token that the server drops does not end the output.
  const stop = task?.endedByEos ? undefined : untilStopString(part.output, part.subject.request);
  // What goes wrong once the plain answer has begun is about our words, not about the case.
  const failure = isRequestOnly(part) && said.length > 0 ? undefined : attempt.failure;
  return [
    {
      ...attempt,
      failure,
      variant: take.name,
      raw: stop?.text ?? part.output,
      stopString: stop?.stopString,
      // A case that is cut off where a server once died ends at no limit when this one dies too.
      rawUnfinished: part.subject.cutOff && failure?.kind === "connection",
      grammarError: task?.grammarError,
      vanished: [...new Set(vanished.map(({ piece }) => piece.text))],
    },
    findRefusal(
      take.script,
      said.map(({ id }) => id),
      task?.endedByEos ?? false,
      part.spans,
    ),
  ];
}

/** A budget counts the puppet's tokens, of which it needs many more than a model. */
function cutByBudget({ subject: { request }, setting, output, spans }: Part, { offset }: Refusal): boolean {
  const budgets = [
    request.reasoning_budget_tokens,
    request.thinking_budget_tokens,
    flagValue(setting.serverArgs, "--reasoning-budget"),
  ];
  const close = setting.format?.thinking?.close;
  const stillThinking =
    close === undefined
      ? spans.some(({ type, end }) => type === "reasoning" && end > offset)
      : !output.slice(0, offset).includes(close);
  return stillThinking && budgets.some((budget) => asNumber(budget) >= 0);
}

type Played = Pick<Observed, "attempts" | "refusal"> | { skipped: string };

/** The first cut runs whole and streamed. The others only stream, since a whole reply is parsed in one go. */
async function playAllCuts(lane: Lane, part: Part, placement: Placement, streams: boolean): Promise<Played> {
  const prompt = placement.prompt.replace(CUE_RANGE, "");
  const attempts: Attempt[] = [];
  let refusal: Refusal | undefined;
  for (const take of await takesOf(lane, part, placement))
    for (const stream of take.name ? [true] : streams ? [false, true] : [false]) {
      const lost = attempts.some(({ failure }) => failure?.kind === "connection");
      if ((refusal && !refusal.onlyClosingLeft) || (take.name && lost)) break;
      const [attempt, refused] = await play(await lane.stage(), part, take, stream);
      if (attempt.failure?.status === 404)
        return { skipped: `This build lacks ${DIALECTS[part.subject.api].path}.` };
      if (!take.name) refusal ??= refused;
      // A cut that the grammar refuses is one that no model could make.
      else if (refused && !refused.onlyClosingLeft) continue;
      attempts.push(part.subject.api === "chat" ? { ...attempt, prompt } : attempt);
    }
  // A request may demand a call or JSON, and then no plain answer gets through.
  if (!refusal || isRequestOnly(part)) return { attempts };
  if (hasThinking(part) && cutByBudget(part, refusal))
    return { skipped: "The reasoning budget ended the thinking before the script did." };
  if (refusal.offset === 0 && lossesOf(part.subject).some(({ reorders }) => reorders))
    return {
      skipped: "The puppet missed its cues. This build may order text and tool results otherwise than 9222.",
    };
  return { attempts, refusal };
}

/** In another API than chat, what failed to render is only our imitation, so the server is given the request itself. */
async function answerToUnrendered(
  stage: Stage,
  part: Part,
  { request, transfer }: Unrendered,
): Promise<Attempt | { skipped: string }> {
  const { api } = part.subject;
  const { path, decodeReply } = DIALECTS[api];
  const isImitated = api !== "chat" && transfer.response !== null;
  const answer = isImitated ? await stage.client.post(path, withTokenLimit(request, 1, api)) : transfer;
  const { attempt } = decodeReply(answer, {});
  if (attempt.failure?.kind === "connection") await explainLostConnection(stage, part, attempt.failure);
  if (attempt.failure?.status === 404) return { skipped: `This build lacks ${path}.` };
  if (attempt.failure) return attempt;
  return { skipped: "This build converts the request otherwise than 9222, so the puppet cannot be cued." };
}

export async function perform(lane: Lane, part: Part, streams: boolean): Promise<Observation> {
  const { format, formatVerified, template, serverArgs } = part.setting;
  if (hasThinking(part) && !templateHasThinking(format, template))
    return { skipped: "The output has thinking, and this template has none." };
  const requestOnly = isRequestOnly(part) || undefined;
  const note =
    requestOnly && `${REQUEST_ONLY}${part.subject.expect ? ", and its expect was not checked" : ""}.`;
  const observed = {
    author: "script",
    parser: "server",
    template,
    serverArgs,
    formatVerified,
    requestOnly,
    note,
  } as const;

  const stage = await lane.stage();
  const placement = await place(stage.client, part);
  if ("skipped" in placement) return placement;
  if ("transfer" in placement) {
    const attempt = await answerToUnrendered(stage, part, placement);
    return "skipped" in attempt
      ? attempt
      : { ...observed, attempts: [{ ...attempt, raw: part.subject.output }] };
  }
  const spoken = requestOnly ? answeringPlainly(part, placement.prompt) : part;
  const played = await playAllCuts(lane, spoken, placement, streams);
  return "skipped" in played ? played : { ...observed, ...played };
}
