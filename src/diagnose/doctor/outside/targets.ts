// The three ways in which a short request is tried on a live server.

import { DIALECTS } from "../../../apis/dialects.js";
import type { ErrorKind } from "../../../core/engine-traits.js";
import type { Attempt, LostPart, Observation, Observed } from "../../../core/observation.js";
import type { ToolCall } from "../../../core/reply.js";
import { type Api, declaredTools } from "../../../core/request.js";
import type { Subject } from "../../../core/subject.js";
import type { Target } from "../../../replay/target.js";
import { RouteMissing } from "../../../replay/targets/live.js";
import { asArray, type JsonObject } from "../../../util/json.js";
import type { Allowance } from "./allowance.js";
import { givesRequired } from "./asked-call.js";
import { auditByCounting } from "./counting-audit.js";
import type { Guest } from "./guest.js";
import { listPromptParts } from "./prompt-parts.js";
import { withoutReasoning } from "./shortening.js";

const UNAUDITED = "all of its request reaches the model (the server neither shows nor counts its prompt)";

/** These come before the model writes, so a stream would show nothing else. */
const REFUSALS: (ErrorKind | undefined)[] = [
  "template-refusal",
  "template-fault",
  "tools-disabled",
  "context-size",
];

const asSent = ({ native, request }: Subject): JsonObject => native ?? request;

/** A model can take a tool's name from the user's words, but the names of its parameters only from its definition. */
function showsDefinition(call: ToolCall, { request }: Subject): boolean {
  const tool = declaredTools(request).find(({ name }) => name === call.name);
  if (!tool || asArray(tool.parameters.required).length === 0) return false;
  return givesRequired(call.arguments, tool);
}

/** One agent's use of the server. */
export class OutsideTargets {
  /** Sees whether the server takes a request. */
  readonly taking = this.#toTarget((subject) => this.#take(subject));
  /** The same, and audits its prompt by counting where the server does not show that. */
  readonly auditing = this.#toTarget((subject) => this.#audit(subject));
  /** Has the model answer, whole and streamed. */
  readonly asking = this.#toTarget((subject) => this.#ask(subject));
  #modelThinks = false;
  readonly #toolsSeenByModel = new Set<string>();

  constructor(
    readonly guest: Guest,
    readonly allowance: Allowance,
    readonly title: string,
  ) {}

  /** A model that does not think is never sent reasoning back, so its server need not take any. */
  fitToModel(api: Api, request: JsonObject): JsonObject {
    return this.#modelThinks ? request : withoutReasoning(api, request);
  }

  #toTarget(observe: (subject: Subject) => Promise<Observed>): Target {
    return {
      label: "live",
      observe: (subject) =>
        observe(subject).catch((error): Observation => {
          if (!(error instanceof RouteMissing) || subject.api === "chat") throw error;
          return { skipped: `The server has no ${DIALECTS[subject.api].path}.`, lacksRoute: true };
        }),
    };
  }

  async #take(subject: Subject): Promise<Observed> {
    this.guest.onStep(`Sending short requests of the kinds that ${this.title} sends`);
    const attempt = await this.guest.sendOnly(subject.api, asSent(subject), this.allowance);
    return { ...(await this.guest.describe(subject, [attempt])), requestOnly: true };
  }

  async #ask(subject: Subject): Promise<Observed> {
    const { api, expect } = subject;
    this.guest.onStep(`Asking the model to call ${expect?.tool_calls?.[0]?.name}, as ${this.title} would`);
    const generate = (isStreamed: boolean) =>
      this.guest.generate(api, asSent(subject), isStreamed, this.allowance);
    const whole = await generate(false);
    const wasRefused = REFUSALS.includes(this.guest.classify(whole)?.kind);
    const attempts = wasRefused ? [whole] : [whole, await generate(true)];
    for (const { reply } of attempts) {
      this.#modelThinks ||= Boolean(reply?.reasoning.trim());
      for (const call of reply?.calls ?? [])
        if (showsDefinition(call, subject)) this.#toolsSeenByModel.add(call.name);
    }
    return { ...(await this.guest.describe(subject, attempts)), live: true };
  }

  async #audit(subject: Subject): Promise<Observed> {
    const observed = await this.#take(subject);
    const [{ failure, prompt, promptTokens }] = observed.attempts as [Attempt];
    if (failure || prompt !== undefined) return observed;
    const lostParts = promptTokens === undefined ? undefined : await this.#count(subject, promptTokens);
    return lostParts ? { ...observed, lostParts } : { ...observed, presumes: UNAUDITED };
  }

  async #count(subject: Subject, tokens: number): Promise<LostPart[] | undefined> {
    const { api } = subject;
    const request = asSent(subject);
    this.guest.onStep(`Counting tokens, to see which parts of ${this.title}'s request reach the model`);
    const parts = listPromptParts(api, request);
    const count = async (changed: JsonObject) =>
      (await this.guest.sendOnly(api, changed, this.allowance)).promptTokens;
    const lost = await auditByCounting(request, parts, tokens, count);
    // A gateway may count the messages by itself, and leave the tools out.
    const isRefuted = ({ kind, name }: LostPart): boolean =>
      kind === "tools"
        ? this.#toolsSeenByModel.size > 0
        : kind === "tool" && this.#toolsSeenByModel.has(name);
    return lost?.some(isRefuted) ? undefined : lost;
  }
}
