// Runs one case on a puppet, and checks what was said.
import { decodeReply, withStream } from "../../apis/chat.js";
import { DIALECTS, type Dialect, lossesOf } from "../../apis/dialects.js";
import { templateHasThinking } from "../../formats/registry.js";
import type { Task } from "../../llama/log.js";
import { ConformError } from "../../model/errors.js";
import type { JsonObject } from "../../model/json.js";
import type { Attempt, Observation, Refusal } from "../../model/observation.js";
import { flagValue } from "../../model/server-args.js";
import type { Part } from "./part.js";
import { place } from "./placement.js";
import type { Lane } from "./pool.js";
import { findRefusal } from "./script.js";
import type { Stage } from "./stage.js";
import { type Take, takesOf } from "./takes.js";
import { CUE_RANGE } from "./vocabulary.js";

/** How long the log may trail a reply, and an error that came before any token. */
const LOG_WAIT_MS = 10_000;
const LOG_WAIT_AFTER_ERROR_MS = 500;

async function ask(
  stage: Stage,
  dialect: Dialect,
  request: JsonObject,
): Promise<[Attempt, Task | undefined]> {
  const { server, client } = stage;
  let task: Task | undefined;
  const onStart = (started: Task): void => {
    task = started;
  };
  server.log.on("start", onStart);
  const { attempt } = dialect.decodeReply(await client.post(dialect.path, request), request);
  if (attempt.failure?.kind === "connection")
    attempt.failure.message = await stage.explainLoss(attempt.failure.message);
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
  const [attempt, task] = await ask(stage, DIALECTS[part.subject.api], withStream(take.request, stream));
  const said = task?.tokens ?? [];
  const vanished = take.script.filter(
    ({ id, piece }, at) => piece.kind === "marker" && piece.text && said[at]?.id === id && !said[at]?.piece,
  );
  return [
    {
      ...attempt,
      variant: take.name,
      raw: part.output,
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

const cutByBudget = ({ setting, spans }: Part, { offset }: Refusal): boolean =>
  Number(flagValue(setting.serverArgs, "--reasoning-budget")) >= 0 &&
  spans.some(({ type, end }) => type === "reasoning" && end > offset);

/** The first cut runs whole and streamed. The others only stream, since a whole reply is parsed in one go. */
export async function perform(lane: Lane, part: Part, streams: boolean): Promise<Observation> {
  const { format, template, serverArgs } = part.setting;
  if (part.spans.some(({ type }) => type === "reasoning") && !templateHasThinking(format, template))
    return { skipped: "The output has thinking, and this template has none." };
  const observed = { author: "script", parser: "server", template, serverArgs } as const;
  const stage = await lane.stage();
  const placement = await place(stage.client, part);
  if ("skipped" in placement) return placement;
  if ("transfer" in placement) {
    const { attempt } = decodeReply(placement.transfer, {});
    if (attempt.failure?.kind === "connection")
      attempt.failure.message = await stage.explainLoss(attempt.failure.message);
    return { ...observed, attempts: [{ ...attempt, raw: part.output }] };
  }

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
      attempts.push({ ...attempt, prompt });
    }
  if (refusal && cutByBudget(part, refusal))
    return { skipped: "--reasoning-budget ended the thinking before the script did." };
  if (refusal?.offset === 0 && lossesOf(part.subject).some(({ reorders }) => reorders))
    return {
      skipped: "The puppet missed its cues. This build may order text and tool results otherwise than 9222.",
    };
  return { ...observed, attempts, refusal };
}
