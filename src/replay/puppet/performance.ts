// Runs one case on a puppet: finds a stage that fits, cues it, and checks what was said.

import { CHAT_PATH, decodeReply, withStream } from "../../apis/chat.js";
import { readOutput, thinkingOpenOf } from "../../assert/trial.js";
import { promptOpensThinking, templateHasThinking } from "../../formats/registry.js";
import { jsonBody } from "../../llama/client.js";
import type { Task } from "../../llama/log.js";
import { ConformError } from "../../model/errors.js";
import type { Transfer } from "../../model/exchange.js";
import { asArray, asString, type JsonObject } from "../../model/json.js";
import type { Attempt, Observation, Observed, Refusal } from "../../model/observation.js";
import type { Span } from "../../model/reading.js";
import { isPrefilled } from "../../model/request.js";
import { flagValue } from "../../model/server-args.js";
import type { Subject } from "../../model/subject.js";
import { forPuppet, withCues, withThinking } from "./cue.js";
import { PROMPT_BUDGET, packedPlan, resizedPlan, type Setting } from "./plan.js";
import { cutOutput, findRefusal, type Piece, type ScriptToken, spell } from "./script.js";
import type { Stage, StagePlan } from "./stage.js";
import { CUE_RANGE, EOS_ID, Vocabulary } from "./vocabulary.js";

/** How long the log may trail a reply, and an error that came before any token. */
const LOG_WAIT_MS = 10_000;
const LOG_WAIT_AFTER_ERROR_MS = 500;
const MAX_SCRIPT_TOKENS = 30_000;

/** Gives a running stage for a setting: the one in use, or with `plan` a new one in its place. */
export type StageSource = (plan?: StagePlan) => Promise<Stage>;

interface Placement {
  request: JsonObject;
  /** The message that carries the cues. */
  index: number;
  /** As rendered with a single cue. */
  prompt: string;
}

/** The server would not render the request. That is its answer to the case. */
class Unrendered {
  constructor(readonly transfer: Transfer) {}
}

export class Performance {
  readonly #spans: Span[];
  readonly #pieces: Piece[];
  readonly #observed: Omit<Observed, "attempts">;

  constructor(
    readonly subject: Subject,
    readonly output: string,
    readonly setting: Setting,
    readonly stages: StageSource,
  ) {
    const { format, template, serverArgs } = setting;
    const reading =
      format && readOutput(subject, format, output, thinkingOpenOf(subject, format), subject.cutOff);
    this.#spans = reading?.spans ?? [{ type: "content", start: 0, end: output.length }];
    this.#pieces = cutOutput(
      output,
      [...(format?.markers ?? []), ...(format?.endTokens ?? [])],
      this.#spans,
      format?.markersInArguments,
    );
    this.#observed = { author: "script", parser: "server", template, serverArgs };
  }

  async run(): Promise<Observation> {
    const { format, template } = this.setting;
    if (this.#spans.some(({ type }) => type === "reasoning") && !templateHasThinking(format, template))
      return { skipped: "The output has thinking, and this template has none." };
    const placement = await this.#place(await this.stages());
    if (typeof placement === "string") return { skipped: placement };
    if (placement instanceof Unrendered) {
      const { attempt } = decodeReply(placement.transfer, {});
      return { ...this.#observed, attempts: [{ ...attempt, raw: this.output }] };
    }
    const { script, request } = await this.#cue(placement);
    const prompt = placement.prompt.replace(CUE_RANGE, "");
    const attempts: Attempt[] = [];
    let refusal: Refusal | undefined;
    for (const stream of [false, true]) {
      const [attempt, task] = await this.#ask(await this.stages(), withStream(request, stream));
      const said = task?.tokens ?? [];
      refusal ??= findRefusal(
        script,
        said.map(({ id }) => id),
        task?.endedByEos ?? false,
        this.#spans,
      );
      const vanished = script.filter(
        ({ id, piece }, at) =>
          piece.kind === "marker" && piece.text && said[at]?.id === id && !said[at]?.piece,
      );
      attempts.push({
        ...attempt,
        raw: this.output,
        prompt,
        grammarError: task?.grammarError,
        vanished: [...new Set(vanished.map(({ piece }) => piece.text))],
      });
      if (refusal && !refusal.onlyClosingLeft) break;
    }
    if (
      refusal &&
      Number(flagValue(this.setting.serverArgs, "--reasoning-budget")) >= 0 &&
      this.#spans.some(({ type, end }) => type === "reasoning" && end > refusal.offset)
    )
      return { skipped: "--reasoning-budget ended the thinking before the script did." };
    return { ...this.#observed, attempts, refusal };
  }

  /** Finds a form of the request whose prompt shows the cues and ends in the thinking state of the script. */
  async #place(stage: Stage): Promise<Placement | Unrendered | string> {
    const { format } = this.setting;
    const wanted = format && thinkingOpenOf(this.subject, format);
    const asked = forPuppet(this.subject.request);
    for (const request of [asked, withThinking(asked, wanted === true)]) {
      const placement = await this.#placeCues(stage, request);
      if (!placement) return "The template shows none of the last messages, so the puppet cannot be cued.";
      if (
        placement instanceof Unrendered ||
        !format ||
        promptOpensThinking(format, placement.prompt) === wanted
      )
        return placement;
    }
    return `The case has thinking_open: ${wanted}, but no switch makes this template's prompt end that way on this build.`;
  }

  /** Some templates drop the last message, so earlier ones are tried too. */
  async #placeCues(stage: Stage, request: JsonObject): Promise<Placement | Unrendered | undefined> {
    // A server gives a prefill back as part of the reply, so cues must not stand in it.
    const count = asArray(request.messages).length - (isPrefilled(request) ? 1 : 0);
    for (let index = count - 1; index >= Math.max(0, count - 4); index--) {
      const transfer = await stage.client.render(withCues(request, index, Vocabulary.cue(EOS_ID)));
      const body = jsonBody(transfer);
      if (!body) return new Unrendered(transfer);
      const prompt = asString(body.prompt);
      if (prompt.match(CUE_RANGE)?.length === 1) return { request, index, prompt };
    }
    return undefined;
  }

  /** Pads the cues so that the first lies exactly `lag` tokens before the prompt's last. */
  async #cue({ request, index, prompt }: Placement): Promise<{ script: ScriptToken[]; request: JsonObject }> {
    let stage = await this.stages();
    let measured = await this.#measure(stage, prompt);
    if (!measured || measured.promptTokens > PROMPT_BUDGET) {
      stage = await this.stages(packedPlan(this.setting, this.#pieces, prompt));
      measured = await this.#measure(stage, prompt);
    }
    if (!measured) throw new ConformError(`${this.subject.id}: the puppet cannot spell this output`);
    const { script, promptTokens, afterCues } = measured;
    const needed = script.length + afterCues;
    if (needed > MAX_SCRIPT_TOKENS)
      throw new ConformError(
        `${this.subject.id}: the output needs ${needed} tokens; the puppet's limit is ${MAX_SCRIPT_TOKENS}`,
      );
    if (needed > stage.plan.lag || promptTokens + 2 * stage.plan.lag >= stage.plan.context)
      stage = await this.stages(resizedPlan(stage.plan, needed, promptTokens));
    const padding = Vocabulary.cue(EOS_ID).repeat(stage.plan.lag + 1 - needed);
    const cues = script.map(({ id }) => Vocabulary.cue(id)).join("") + padding;
    // With room for one more token, a turn that ends by itself is not reported as cut by the limit.
    const max_tokens = script.length + (this.subject.cutOff ? 0 : 1);
    return { script, request: { ...withCues(request, index, cues), temperature: 0, max_tokens } };
  }

  async #measure(
    stage: Stage,
    prompt: string,
  ): Promise<{ script: ScriptToken[]; promptTokens: number; afterCues: number } | undefined> {
    const script = spell(this.#pieces, stage.vocabulary, !this.subject.cutOff);
    if (!script) return undefined;
    const tokens = await stage.client.tokenize(prompt);
    if (!tokens) throw new ConformError(`${stage.server.command[0]} did not answer /tokenize`);
    const cueAt = tokens.findIndex((id) => id >= stage.vocabulary.size);
    return { script, promptTokens: tokens.length, afterCues: tokens.length - 1 - cueAt };
  }

  async #ask(stage: Stage, request: JsonObject): Promise<[Attempt, Task | undefined]> {
    const { server, client } = stage;
    let task: Task | undefined;
    const onStart = (started: Task): void => {
      task = started;
    };
    server.log.on("start", onStart);
    const { attempt } = decodeReply(await client.post(CHAT_PATH, request), request);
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
}
