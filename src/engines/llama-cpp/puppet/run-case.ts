// Runs one case on a puppet, and checks what was said.

import { setTimeout as sleep } from "node:timers/promises";
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt, Failure, Observation, Observed, Refusal, Skipped } from "../../../core/observation.js";
import { untilStopString } from "../../../core/request.js";
import { withTokenLimit } from "../../../puppet/cue.js";
import type { Placement } from "../../../puppet/placement.js";
import { findRefusal } from "../../../puppet/script.js";
import {
  answeringPlainly,
  hasThinking,
  isRequestOnly,
  REQUEST_ONLY_NOTE,
  type ScriptedCase,
  skipUnwritableThinking,
} from "../../../puppet/scripted-case.js";
import { withoutCues } from "../../../puppet/vocabulary.js";
import { ConformError } from "../../../util/errors.js";
import { asNumber, type JsonObject, stringifyJson } from "../../../util/json.js";
import { findLosses } from "../chat-conversion.js";
import { llamaFlags } from "../flags.js";
import type { Task } from "../log/reader.js";
import { llamaCppTraits } from "../traits.js";
import { buildCuedRequests, type CuedRequest } from "./cued-requests.js";
import { findImageRefusal } from "./image-refusal.js";
import { place, type Unrendered } from "./placement.js";
import type { PuppetServer, ServerSlot } from "./puppet-server.js";
import { withTruePrompt } from "./true-prompt.js";

/** How long the log may trail a reply, and an error that came before any token. */
const LOG_WAIT_MS = 10_000;
const LOG_WAIT_AFTER_ERROR_MS = 500;

/** Past this many characters of request and output, a server that is silent may only be slow. */
const LARGE_CASE = 100_000;
const CRASH_WAIT_MS = 1000;

/** Ends the server if it hangs, and puts into the failure how it died, if it did. */
async function explainLostConnection(
  server: PuppetServer,
  { subject, output }: ScriptedCase,
  failure: Failure,
): Promise<void> {
  const { serverProcess, client } = server;
  const death = await Promise.race([serverProcess.exited, sleep(CRASH_WAIT_MS, undefined, { ref: false })]);
  await server.stop();
  const size = stringifyJson(subject.request).length + output.length;
  if (!death && size > LARGE_CASE)
    throw new ConformError(
      `${subject.id}: with ${size} characters, the case is too large for the puppet's limit of ${Number(client.options.timeoutMs) / 1000} s. Raise --timeout`,
    );
  if (death) failure.message = `it ${death}: ${serverProcess.lastWords()}`;
}

async function ask(
  server: PuppetServer,
  scripted: ScriptedCase,
  request: JsonObject,
): Promise<[Attempt, Task | undefined]> {
  const { serverProcess, client } = server;
  const dialect = DIALECTS[scripted.subject.api];
  let task: Task | undefined;
  const onStart = (started: Task): void => {
    task = started;
  };
  serverProcess.log.on("start", onStart);
  const { attempt } = dialect.decodeReply(await client.post(dialect.path, request), request);
  if (attempt.failure?.kind === "connection") await explainLostConnection(server, scripted, attempt.failure);
  else {
    await serverProcess.log.waitFor(() => task, attempt.failure ? LOG_WAIT_AFTER_ERROR_MS : LOG_WAIT_MS);
    if (task) await serverProcess.log.waitFor(() => task?.finished || undefined, LOG_WAIT_MS);
  }
  serverProcess.log.off("start", onStart);
  if (!attempt.failure && (!task?.decoded || task.tokens.length !== task.decoded))
    throw new ConformError(
      `${serverProcess.command[0]} does not log every token, so what the puppet said cannot be checked`,
    );
  return [attempt, task];
}

async function runAttempt(
  server: PuppetServer,
  scripted: ScriptedCase,
  cued: CuedRequest,
  stream: boolean,
): Promise<[Attempt, Refusal?]> {
  const { api } = scripted.subject;
  let task: Task | undefined;
  const send = async (): Promise<Attempt> => {
    const asked = await ask(server, scripted, withStream(cued.request, stream));
    task = asked[1];
    return asked[0];
  };
  const attempt = await (api === "chat" ? send() : withTruePrompt(server, api, cued.request, send));
  const said = task?.tokens ?? [];
  const vanished = cued.script.filter(
    ({ id, piece }, at) => piece.kind === "marker" && piece.text && said[at]?.id === id && !said[at]?.piece,
  );
  // A stop string in a token that the server drops does not end the output.
  const stop = task?.endedByEos ? undefined : untilStopString(scripted.output, scripted.subject.request);
  // What goes wrong once the plain answer has begun is about our words, not about the case.
  const failure = isRequestOnly(scripted) && said.length > 0 ? undefined : attempt.failure;
  return [
    {
      ...attempt,
      failure,
      variant: cued.name,
      raw: stop?.text ?? scripted.output,
      stopString: stop?.stopString,
      // A case that is cut off where a server once died ends at no limit when this one dies too.
      rawUnfinished: scripted.subject.cutOff && failure?.kind === "connection",
      grammarError: task?.grammarError,
      vanished: [...new Set(vanished.map(({ piece }) => piece.text))],
    },
    findRefusal(cued.script, said, task?.endedByEos ?? false, scripted.spans),
  ];
}

/** A budget counts the puppet's tokens, of which it needs many more than a model. */
function cutByBudget(
  { subject: { request }, config, output, spans }: ScriptedCase,
  { offset }: Refusal,
): boolean {
  const budgets = [
    request.reasoning_budget_tokens,
    request.thinking_budget_tokens,
    llamaFlags.value(config.serverArgs, "--reasoning-budget"),
  ];
  const close = config.format?.thinking?.close;
  const stillThinking =
    close === undefined
      ? spans.some(({ type, end }) => type === "reasoning" && end > offset)
      : !output.slice(0, offset).includes(close);
  return stillThinking && budgets.some((budget) => asNumber(budget) >= 0);
}

type Attempted = Pick<Observed, "attempts" | "refusal"> | Skipped;

const lackingRoute = (path: string): Skipped => ({ skipped: `This build lacks ${path}.`, lacksRoute: true });

/** The first cut runs whole and streamed. The others only stream, since a whole reply is parsed in one go. */
async function runAllTokenizations(
  slot: ServerSlot,
  scripted: ScriptedCase,
  placement: Placement,
  streams: boolean,
): Promise<Attempted> {
  const prompt = withoutCues(placement.prompt);
  const attempts: Attempt[] = [];
  let refusal: Refusal | undefined;
  for (const cued of await buildCuedRequests(slot, scripted, placement))
    for (const stream of cued.name ? [true] : streams ? [false, true] : [false]) {
      const lost = attempts.some(({ failure }) => failure?.kind === "connection");
      if ((refusal && !refusal.onlyClosingLeft) || (cued.name && lost)) break;
      const [attempt, refused] = await runAttempt(await slot.server(), scripted, cued, stream);
      if (attempt.failure?.status === 404) return lackingRoute(DIALECTS[scripted.subject.api].path);
      if (!cued.name) refusal ??= refused;
      // A cut that the grammar refuses is one that no model could make.
      else if (refused && !refused.onlyClosingLeft) continue;
      attempts.push(scripted.subject.api === "chat" ? { ...attempt, prompt } : attempt);
    }
  // A request may demand a call or JSON, and then no plain answer gets through.
  if (!refusal || isRequestOnly(scripted)) return { attempts };
  if (hasThinking(scripted) && cutByBudget(scripted, refusal))
    return { skipped: "The reasoning budget ended the thinking before the script did." };
  if (
    refusal.offset === 0 &&
    findLosses(scripted.subject.api, scripted.subject.native ?? {}).some(({ reorders }) => reorders)
  )
    return {
      skipped: "The puppet missed its cues. This build may order text and tool results otherwise than 9222.",
    };
  return { attempts, refusal };
}

/** In another API than chat, what failed to render is only our imitation, so the server is given the request itself. */
async function answerToUnrendered(
  server: PuppetServer,
  scripted: ScriptedCase,
  { request, transfer }: Unrendered,
): Promise<Attempt | Skipped> {
  const { api } = scripted.subject;
  const { path, decodeReply } = DIALECTS[api];
  const isImitated = api !== "chat" && transfer.response !== null;
  const answer = isImitated ? await server.client.post(path, withTokenLimit(request, 1, api)) : transfer;
  const { attempt } = decodeReply(answer, {});
  if (attempt.failure?.kind === "connection") await explainLostConnection(server, scripted, attempt.failure);
  if (attempt.failure?.status === 404) return lackingRoute(path);
  if (attempt.failure) return attempt;
  return { skipped: "This build converts the request otherwise than 9222, so the puppet cannot be cued." };
}

export async function runScriptedCase(
  slot: ServerSlot,
  scripted: ScriptedCase,
  streams: boolean,
): Promise<Observation> {
  const { template, serverArgs } = scripted.config;
  const unwritable = skipUnwritableThinking(scripted);
  if (unwritable) return unwritable;
  const requestOnly = isRequestOnly(scripted) || undefined;
  const note =
    requestOnly &&
    `${REQUEST_ONLY_NOTE}${scripted.subject.expect ? ", and its expect was not checked" : ""}.`;
  const observed = {
    author: "script",
    parser: "server",
    engine: llamaCppTraits,
    template,
    serverArgs,
    requestOnly,
    note,
  } as const;

  const server = await slot.server();
  const placement = await place(server.client, scripted);
  if ("skipped" in placement) return placement;
  if ("transfer" in placement) {
    const attempt = await answerToUnrendered(server, scripted, placement);
    return "skipped" in attempt
      ? attempt
      : { ...observed, attempts: [{ ...attempt, raw: scripted.subject.output }] };
  }
  const imageRefusal = requestOnly && (await findImageRefusal(server.client, scripted.subject));
  if (imageRefusal) return { ...observed, attempts: [imageRefusal] };
  const answered = requestOnly ? answeringPlainly(scripted, placement.prompt) : scripted;
  const attempted = await runAllTokenizations(slot, answered, placement, streams);
  return "skipped" in attempted ? attempted : { ...observed, ...attempted };
}
