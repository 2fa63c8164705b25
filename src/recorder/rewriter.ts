// Chooses how a reply is rewritten, where a client can get other bytes than the server sent.

import { decodeRequest, decodeRequestAsWritten } from "../apis/body.js";
import { encodeStream } from "../apis/chat/reply.js";
import { withStream } from "../apis/chat/request.js";
import { DIALECTS } from "../apis/dialects.js";
import { isEventStream } from "../apis/event-stream.js";
import { REPLY_SHAPES } from "../apis/shapes.js";
import type { Api } from "../core/request.js";
import type { RawOutputRequest } from "../engines/engine.js";
import { asObject, type JsonObject, stringifyJson, tryParseAsWritten } from "../util/json.js";
import type { WireMessage } from "../util/wire.js";
import { repairableTools } from "./repair/call-start.js";
import { asksForSeveralChoices } from "./replies.js";
import { NOTHING, type ReplyEdits, type Rewriter } from "./rewriting/edits.js";
import { HidingRewriter } from "./rewriting/hiding.js";
import { RetryingRewriter } from "./rewriting/retrying.js";
import { StreamRewriter } from "./rewriting/stream.js";
import { Suspicion } from "./rewriting/suspicion.js";
import { WholeRewriter } from "./rewriting/whole.js";
import { WithholdingRewriter } from "./rewriting/withholding.js";

function editBody(
  request: WireMessage,
  edit: (body: JsonObject) => JsonObject | undefined,
): Buffer | undefined {
  const body = decodeRequestAsWritten(request);
  const edited = body && edit(body);
  return edited && Buffer.from(stringifyJson(edited));
}

/** What a reply is written by. It is kept until the reply ends, so it holds nothing of the conversation. */
interface RequestSettings {
  request: JsonObject;
  tools: string[];
}

function readSettings(sent: WireMessage, api: Api): RequestSettings {
  const body = decodeRequest(sent) ?? {};
  const { meaning, edits } = DIALECTS[api];
  const { [edits.turnsField]: _turns, system, instructions, ...request } = body;
  return { request, tools: repairableTools(meaning(body)) };
}

/** Without a log, only a whole reply shows the raw output. This is the request for one, in place of a stream. */
export const unstreamedBody = (request: WireMessage): Buffer | undefined =>
  editBody(request, (body) =>
    // The token ids give back the special tokens that `__verbose.content` leaves out.
    body.stream === true ? { ...withStream(body, false), verbose: true, return_tokens: true } : undefined,
  );

export const bodyAskingForRaw = (
  request: WireMessage,
  api: Api,
  { ask }: RawOutputRequest,
): Buffer | undefined => editBody(request, (body) => ask(api, body));

function asStream(text: string, request: JsonObject): string {
  const completion = asObject(tryParseAsWritten(text));
  if (completion.choices) return encodeStream(completion, request);
  return `data: ${stringifyJson({ error: completion.error ?? { message: text } })}\n\n`;
}

/** Makes a stream of the whole reply that `inner` gives. */
function streamingRewriter(request: JsonObject, inner: Rewriter | undefined): Rewriter {
  const parts: Buffer[] = [];
  return {
    contentType: "text/event-stream",
    get outcome() {
      return inner?.outcome ?? {};
    },
    push(chunk) {
      parts.push(inner?.push(chunk) ?? chunk);
      return NOTHING;
    },
    async end(decide) {
      const body = (await inner?.end(decide)) ?? Buffer.concat(parts);
      return Buffer.from(asStream(body.toString(), request));
    },
  };
}

function mayEdit({ status, repair, origins, renames }: ReplyEdits): boolean {
  const mayBeParseError = status === 400 || status === 500;
  return status === 200 ? Boolean(repair || origins?.size || renames) : Boolean(repair) && mayBeParseError;
}

/** Repairs the reply, and gives its calls the form that the client knows. */
function editingRewriter(
  { request, tools }: RequestSettings,
  headers: WireMessage["headers"],
  edits: ReplyEdits,
): Rewriter | undefined {
  const { api, status, repair, origins = new Map(), renames = false } = edits;
  const shape = REPLY_SHAPES[api];
  const isStream = status === 200 && shape.frames.isStream(headers);
  // A whole reply may carry its raw output, or the slots may show it, and waiting for that delays no text.
  const expectsRawOutput =
    repair !== undefined && (repair.expectsRawOutput || (!isStream && tools.length > 0));
  const openers = tools.length > 0 || expectsRawOutput ? repair?.openers : undefined;
  const suspicion =
    openers || renames ? new Suspicion({ openers, tools, expectsRawOutput, renames }) : undefined;
  if (!suspicion && origins.size === 0) return undefined;
  const filter = shape.createFilter?.(origins);
  return isStream
    ? new StreamRewriter(shape, request, suspicion, filter)
    : new WholeRewriter(edits, request, suspicion, filter);
}

/** Undefined where the reply passes through as it is. `sent` is what the server got, apart from --unstream and --ask-raw. */
export function rewriterFor(
  sent: WireMessage,
  headers: WireMessage["headers"],
  unstreamed: boolean,
  edits: ReplyEdits = { api: "chat", status: 200 },
): Rewriter | undefined {
  if (headers["content-encoding"]) return undefined;
  const { api, asked } = edits;
  let settings: RequestSettings | undefined;
  const read = (): RequestSettings => (settings ??= readSettings(sent, api));
  const editing = mayEdit(edits) ? editingRewriter(read(), headers, edits) : undefined;
  if (edits.status !== 200) return editing;
  const streaming =
    unstreamed && !isEventStream(headers) ? streamingRewriter(read().request, editing) : editing;
  const rewriter = asked
    ? new HidingRewriter({ api, asked, request: read().request, headers }, streaming)
    : streaming;
  const withholding = edits.mayAskAgain ? new WithholdingRewriter(rewriter) : rewriter;
  // Of several choices, another may have held a call.
  const mayRetry = edits.mayRetry && !asksForSeveralChoices(read().request);
  return mayRetry ? new RetryingRewriter(api, headers, withholding) : withholding;
}
