// The adapters at work in a recorder: from a client's bytes to the server's, and what they learn from each reply.
import { decodeRequest, decodeRequestAsWritten } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import { forgetParsed, keepParsed } from "../../apis/parsed-requests.js";
import type { RepairedReply } from "../../apis/reply-shape.js";
import type { ToolOrigins } from "../../apis/request-shape.js";
import type { Change } from "../../core/adapters.js";
import type { WireExchange } from "../../core/exchange.js";
import type { Warn } from "../../core/options.js";
import type { Reply } from "../../core/reply.js";
import { describeError } from "../../util/errors.js";
import type { JsonObject } from "../../util/json.js";
import { writeJsonBytes } from "../../util/json-writer.js";
import { withoutRepeats } from "../../util/warn-once.js";
import { isLarge, type WireMessage } from "../../util/wire.js";
import { freeCopiesOf, joinBody } from "../forwarding/large-bodies.js";
import { type AdapterSettings, RequestAdapter } from "./adapt.js";
import { readClientKey } from "./history-digest.js";
import { isRenaming } from "./rename-parameters.js";
import { type TestedServer, testGrammarsOn } from "./server-tester.js";
import { isFormatHeld, missesFormat } from "./tools-before-format.js";
import type { Adapted } from "./turns.js";

/** Plain data, so that it can be passed to the thread that forwards. */
export interface Plan {
  /** What the server gets. */
  request: WireMessage;
  changes: Change[];
  origins?: ToolOrigins;
  /** The reply's arguments may need their own names back. */
  renames?: boolean;
  /** What it gets next, if its answer misses the response format. */
  followUp?: Plan;
}

function toPlan({ request, changes }: Adapted, sent: WireMessage): Plan {
  const { "content-encoding": _, ...headers } = sent.headers;
  const blocks: Uint8Array[] = [];
  writeJsonBytes(request, (block) => blocks.push(block));
  return { request: { headers, body: joinBody(blocks) }, changes };
}

function readRequest(sent: WireMessage): JsonObject | undefined {
  if (isLarge(sent.body)) forgetParsed();
  freeCopiesOf(sent.body);
  const request = decodeRequestAsWritten(sent);
  if (request) keepParsed(sent.body, request);
  freeCopiesOf(sent.body);
  return request;
}

export class Planner {
  readonly #adapter: RequestAdapter;
  readonly #warnOnce: Warn;

  constructor(
    settings: AdapterSettings,
    readonly server: TestedServer,
    warn: Warn,
  ) {
    this.#adapter = new RequestAdapter(settings);
    this.#warnOnce = withoutRepeats(warn);
  }

  /** Undefined where the request goes as it came. */
  async plan(path: string, sent: WireMessage): Promise<Plan | undefined> {
    const { api } = dialectOfExchange({ path });
    const request = readRequest(sent);
    if (!request) {
      this.#warnOnce(`a request to ${path} was NOT adapted, since it cannot be read as JSON`);
      return undefined;
    }
    await this.#adapter
      .learn(api, request, testGrammarsOn(this.server, path, sent.headers))
      .catch((error) =>
        this.#warnOnce(`relax-schemas left the schemas as they are: ${describeError(error)}`),
      );
    const clientKey = readClientKey(sent.headers);
    const adapted = this.#adapter.adapt(api, request, clientKey);
    if (adapted.changes.length === 0) return undefined;
    const forAnswer = this.#adapter.adaptForAnswer(api, request, clientKey);
    const plan = toPlan(adapted, sent);
    keepParsed(plan.request.body, adapted.request);
    return {
      ...plan,
      origins: this.#adapter.listOrigins(api, request),
      renames: adapted.changes.some(isRenaming),
      followUp: forAnswer && toPlan(forAnswer, sent),
    };
  }

  /** Remembers an exchange's reply, or the one that repairs it. Returns whether the plan's follow-up is needed. */
  hearReply(exchange: WireExchange, repaired?: Reply): boolean {
    const heldFormat = exchange.changes?.some(isFormatHeld) ?? false;
    if (!heldFormat && !this.#adapter.remembers) return false;
    const { api, decodeReply } = dialectOfExchange(exchange);
    const request = decodeRequest(exchange.clientRequest ?? exchange.request);
    const reply = request && (repaired ?? decodeReply(exchange, request).attempt.reply);
    if (!reply?.finishReason || !request) return false;
    this.#adapter.remember(api, request, reply, readClientKey(exchange.request.headers));
    return heldFormat && missesFormat(api, request, reply);
  }

  /** The reply, or the one that repairs it, with the parameters' own names. Undefined if it has no other. */
  restoreNames(exchange: WireExchange, repaired?: RepairedReply): RepairedReply | undefined {
    const request =
      exchange.changes?.some(isRenaming) && decodeRequest(exchange.clientRequest ?? exchange.request);
    if (!request) return undefined;
    const { api, decodeReply } = dialectOfExchange(exchange);
    const reply = repaired ?? decodeReply(exchange, request).attempt.reply;
    // A reply that was cut off must not reach the client as a finished one.
    if (!reply?.finishReason || reply.finishReason === "length") return undefined;
    const named = this.#adapter.renameArguments(api, request, reply);
    return named === reply ? undefined : named;
  }
}
