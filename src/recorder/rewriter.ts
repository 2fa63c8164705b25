// The two ways in which a client can get other bytes than the server sent: --unstream and --repair.

import { decodeRequest } from "../apis/body.js";
import { encodeStream } from "../apis/chat/reply.js";
import { withStream } from "../apis/chat/request.js";
import { isEventStream } from "../apis/event-stream.js";
import { asObject, stringifyJson, tryParseJson } from "../util/json.js";
import type { WireMessage } from "../util/wire.js";
import { type CallOpeners, CallStart, repairableTools } from "./repair/call-start.js";
import { type Decide, repairedWhole, StreamRepairer } from "./repair/rewrite.js";

export interface Rewriter {
  /** Replaces the server's, where the kind of body changes. */
  contentType?: string;
  /** Returns what the client may have now. */
  push(chunk: Buffer): Buffer;
  /** Returns the rest. */
  end(decide: Decide): Promise<Buffer>;
}

export interface Rewrites {
  unstream: boolean;
  /** With --repair: the texts with which a call can begin. */
  repair?: CallOpeners;
}

/** Without a log, only a whole reply shows the raw output. This is the request for one, in place of a stream. */
export function unstreamedBody(request: WireMessage): Buffer | undefined {
  const body = decodeRequest(request);
  if (body?.stream !== true) return undefined;
  try {
    // The token ids give back the special tokens that `__verbose.content` leaves out.
    return Buffer.from(stringifyJson({ ...withStream(body, false), verbose: true, return_tokens: true }));
  } catch {
    // A request that is nested too deeply to be written again goes as it came.
    return undefined;
  }
}

function asStream(text: string, request: WireMessage): string {
  const completion = asObject(tryParseJson(text));
  if (completion.choices) return encodeStream(completion, decodeRequest(request) ?? {});
  return `data: ${stringifyJson({ error: completion.error ?? { message: text } })}\n\n`;
}

/** For a reply with status 200. Undefined where it passes through as it is. */
export function rewriterFor(
  request: WireMessage,
  headers: WireMessage["headers"],
  unstreamed: boolean,
  openers?: CallOpeners,
): Rewriter | undefined {
  if (headers["content-encoding"]) return undefined;
  const tools = openers ? repairableTools(decodeRequest(request) ?? {}) : [];
  const repair = openers && tools.length > 0 ? () => new CallStart(openers, tools) : undefined;
  if (isEventStream(headers)) return repair && new StreamRepairer(repair);
  if (!unstreamed && !repair) return undefined;
  const parts: Buffer[] = [];
  return {
    contentType: unstreamed ? "text/event-stream" : undefined,
    push(chunk) {
      parts.push(chunk);
      return Buffer.alloc(0);
    },
    async end(decide) {
      const body = Buffer.concat(parts);
      const text = body.toString();
      const repaired = repair ? await repairedWhole(text, repair, decide) : text;
      if (unstreamed) return Buffer.from(asStream(repaired, request));
      return repaired === text ? body : Buffer.from(repaired);
    },
  };
}
