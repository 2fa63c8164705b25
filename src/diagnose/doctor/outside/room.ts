// Whether an agent has room to work on a live server. Its first request is never sent, so its size is a range.
import { DIALECTS } from "../../../apis/dialects.js";
import { asSize } from "../../../engines/model-list.js";
import type { ContextLimit } from "../../../engines/set-up.js";
import {
  estimateTokens,
  judgeRoom,
  ROOM_TO_WORK,
  type RoomVerdict,
  spellNumber,
  standInForPrompt,
  type TokenRange,
  withDemand,
} from "../../../replay/room-to-work.js";
import { asObject } from "../../../util/json.js";
import type { TestRequest } from "../question.js";
import type { Allowance } from "./allowance.js";
import type { ContextGauge, ContextReading } from "./context-gauge.js";
import { asChat } from "./short-requests.js";

/** Past the commonest default, 4,096 tokens, and short enough to leave most of the allowance for remedies. */
const SHORT_PROBE = 4600;

function toLimit(reading: ContextReading): ContextLimit {
  if (reading.kind === "refused") return { size: reading.sent - 1 };
  if (reading.kind !== "fits") return { size: reading.size };
  const seen = reading.size > 0 ? `${spellNumber(reading.size)} were seen to fit` : undefined;
  return { doubt: { least: reading.size, reason: seen ?? "the server does not tell how many it gives" } };
}

function describeProbe(reading: ContextReading): string | undefined {
  if (reading.kind === "refused")
    return `The server refused a prompt of ${spellNumber(reading.sent)} tokens.`;
  if (reading.kind !== "cut") return undefined;
  return `The server cut a prompt of ${spellNumber(reading.sent)} tokens to ${spellNumber(reading.size)}, and did not say so.`;
}

export const estimateSize = (test: TestRequest): TokenRange => estimateTokens(standInForPrompt(asChat(test)));

export class Room {
  readonly #prompt: TokenRange;
  #verdict: Promise<RoomVerdict> | undefined;

  constructor(
    readonly first: TestRequest,
    readonly gauge: ContextGauge,
    readonly allowance: Allowance,
  ) {
    this.#prompt = estimateSize(first);
  }

  /** Undefined unless the server or the request tells the size. */
  async judgeByFacts(): Promise<RoomVerdict | undefined> {
    const { api = "chat", request } = this.first.data;
    const { samplingField = "" } = DIALECTS[api].edits;
    const size =
      asSize(asObject(request[samplingField]).num_ctx) ?? (await this.gauge.guest.fetchContextSize());
    return size === undefined ? undefined : this.#judge({ kind: "stated", size });
  }

  /** No remedy from outside changes the context, so it is measured once. */
  judge(needsRemedies: boolean): Promise<RoomVerdict> {
    this.#verdict ??= this.judgeByFacts().then((known) => known ?? this.#judgeByProbe(needsRemedies));
    return this.#verdict;
  }

  async #judgeByProbe(needsRemedies: boolean): Promise<RoomVerdict> {
    const wanted = this.#prompt.most + ROOM_TO_WORK;
    const reading = await this.gauge.measure(wanted, needsRemedies ? SHORT_PROBE : wanted, this.allowance);
    // A refusal with no number proves a fault only for a prompt that the agent is sure to need.
    const least = this.#prompt.least + ROOM_TO_WORK;
    const isVague = reading.kind === "refused" && reading.sent > least;
    const closer = isVague ? await this.gauge.measure(least, least, this.allowance) : reading;
    return this.#judge(closer.kind === "fits" ? reading : closer);
  }

  #judge(reading: ContextReading): RoomVerdict {
    // An agent goes by what the server states, so a size that was only measured leaves its demand a condition.
    const stated = reading.kind === "stated" ? { size: reading.size, advice: this.#advice } : {};
    return withDemand(this.#judgeNeed(reading), this.first.data.client, stated);
  }

  get #advice(): string {
    return (
      this.gauge.guest.engine.traits.advice["raise-context"]?.text ?? "Give the server a larger context."
    );
  }

  #judgeNeed(reading: ContextReading): RoomVerdict {
    const limit = { ...toLimit(reading), advice: this.#advice };
    const probe = describeProbe(reading);
    const isOnlyBound = reading.kind === "refused" && limit.size !== undefined;
    const doubt = isOnlyBound ? { reason: `it refused ${spellNumber(reading.sent)}` } : limit.doubt;
    const { fault, condition } = judgeRoom(this.#prompt, { ...limit, doubt });
    if (!fault || !probe) return { fault, condition };
    const needed = `The agent needs ${spellNumber(this.#prompt.least + ROOM_TO_WORK)} or more for its first request, a reply and a file that is read.`;
    const params = { ...fault.params, contextSize: isOnlyBound ? undefined : limit.size };
    return { fault: { ...fault, params, message: `${probe} ${needed}` } };
  }
}
