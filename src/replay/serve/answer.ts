// Gives a client a recorded reply again, chunk by chunk.
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { dialectOfExchange } from "../../apis/dialects.js";
import type { Exchange } from "../../core/exchange.js";
import { rewriterFor } from "../../recorder/rewriter.js";
import type { JsonObject } from "../../util/json.js";
import type { WireResponse } from "../../util/wire.js";

export interface Answer {
  /** Of the exchange. */
  id: string;
  /** Null where the connection broke before any reply. */
  response: WireResponse | null;
  /** The recorded client left before the reply had ended. */
  abandoned: boolean;
  /** The connection ends without the reply's proper end. */
  broken: boolean;
}

/** Others describe the recorded connection, and an import may hold cookies. */
const REPLAYED_HEADERS = ["content-type", "content-encoding", "retry-after", "server"];

/** With `--unstream`, the client got a stream that the recorder made from the whole reply. */
async function asStreamed({ request }: Exchange, response: WireResponse): Promise<WireResponse> {
  const rewriter = rewriterFor(request, response.headers, true);
  if (!rewriter?.contentType) return response;
  rewriter.push(Buffer.from(response.body));
  const body = await rewriter.end(async () => undefined);
  const headers = { ...response.headers, "content-type": rewriter.contentType };
  return { ...response, headers, body, chunks: [[response.chunks.at(-1)?.[0] ?? 0, body.length]] };
}

export async function buildAnswer(exchange: Exchange, request: JsonObject): Promise<Answer> {
  const { id, response, ending, unstreamed } = exchange;
  const abandoned =
    ending !== "complete" &&
    dialectOfExchange(exchange).decodeReply(exchange, request).attempt.aborted === true;
  return {
    id,
    response: unstreamed && response?.status === 200 ? await asStreamed(exchange, response) : response,
    abandoned,
    broken: abandoned || ending === "server-error",
  };
}

/** With `timed`, each chunk waits until as long after the request as it did when it was recorded. */
export async function play(answer: Answer, outgoing: ServerResponse, timed: boolean): Promise<void> {
  const started = performance.now();
  const left = new AbortController();
  outgoing.on("close", () => left.abort());
  const { response } = answer;
  if (!response) return void outgoing.destroy();
  const { status, headers, body, chunks } = response;
  const write = (bytes: Uint8Array) => new Promise((resolve) => outgoing.write(bytes, resolve));
  outgoing.statusCode = status;
  for (const name of REPLAYED_HEADERS) if (headers[name]) outgoing.setHeader(name, headers[name]);
  let sent = 0;
  for (const [ms, bytes] of chunks) {
    const wait = timed ? started + ms - performance.now() : 0;
    if (wait > 0) await sleep(Math.ceil(wait), undefined, { signal: left.signal }).catch(() => {});
    if (left.signal.aborted) return;
    await write(body.subarray(sent, sent + bytes));
    sent += bytes;
  }
  if (!answer.broken) return void outgoing.end(body.subarray(sent));
  await write(body.subarray(sent));
  outgoing.destroy();
}
