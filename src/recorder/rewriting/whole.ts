// Changes a reply that is not a stream, or puts a repaired reply in the place of an error.

import type { RepairedReply, ReplyFilter } from "../../apis/reply-shape.js";
import { REPLY_SHAPES } from "../../apis/shapes.js";
import { nestsTooDeep } from "../../core/nesting.js";
import { asObject, type JsonObject, stringifyJson, tryParseAsWritten } from "../../util/json.js";
import { readAsFinished } from "../replies.js";
import {
  type Decide,
  isParseError,
  NOTHING,
  type ReplyEdits,
  type Rewriter,
  type RewriteSummary,
} from "./edits.js";
import { StreamRewriter } from "./stream.js";
import type { Suspicion } from "./suspicion.js";

export class WholeRewriter implements Rewriter {
  status?: number;
  contentType?: string;
  readonly holdsHead: boolean;
  readonly #parts: Buffer[] = [];
  #repaired = false;

  constructor(
    readonly edits: ReplyEdits,
    readonly request: JsonObject,
    readonly suspicion?: Suspicion,
    readonly filter?: ReplyFilter,
  ) {
    this.holdsHead = edits.status !== 200;
  }

  get outcome(): RewriteSummary {
    return { repaired: this.#repaired, restored: [...(this.filter?.restored ?? [])] };
  }

  push(chunk: Buffer): Buffer {
    this.#parts.push(chunk);
    return NOTHING;
  }

  async end(decide: Decide): Promise<Buffer> {
    const body = Buffer.concat(this.#parts);
    const text = body.toString();
    if (nestsTooDeep(text)) return body;
    const { repaired } = (this.#isSuspect(body) && (await decide())) || {};
    this.#repaired = repaired !== undefined;
    if (this.edits.status !== 200) return repaired ? this.#replaceError(repaired) : body;
    const edited = this.#write(asObject(tryParseAsWritten(text)), repaired);
    return repaired || this.filter?.restored.size ? edited : body;
  }

  /** Any other reply is not worth the wait for its evidence. */
  #isSuspect(body: Buffer): boolean {
    if (!this.suspicion) return false;
    const { api, status } = this.edits;
    const { reply, failure } = readAsFinished(api, { status, headers: {}, body });
    if (failure && isParseError(failure)) this.suspicion.addParseError();
    if (reply) this.suspicion.add({ ...reply, calls: reply.calls.length > 0 });
    return this.suspicion.found;
  }

  #write(served: JsonObject, repaired: RepairedReply | undefined): Buffer {
    const whole = repaired ? REPLY_SHAPES[this.edits.api].writeWhole(repaired, served, this.request) : served;
    return Buffer.from(stringifyJson(this.filter?.whole(whole) ?? whole));
  }

  #replaceError(repaired: RepairedReply): Buffer {
    const shape = REPLY_SHAPES[this.edits.api];
    const stream =
      this.request.stream === true
        ? new StreamRewriter(shape, this.request, undefined, this.filter).finishWith(repaired)
        : undefined;
    this.status = 200;
    this.contentType = stream ? shape.frames.contentType : "application/json";
    return stream ?? this.#write({}, repaired);
  }
}
