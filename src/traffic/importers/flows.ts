// Flow files, as `mitmdump -w` writes them.
import { open } from "node:fs/promises";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import { dialectOfRoute } from "../../apis/dialects.js";
import { ConformError, describeError } from "../../util/errors.js";
import type { WireMessage } from "../../util/wire.js";
import { type Imported, pathOf, type Warn } from "./imported.js";
import { extent, HEAD_BYTES, readValue, type Value } from "./tnetstring.js";
import { UnreadTraffic } from "./unread.js";

const MAX_FLOW_BYTES = 3 * MAX_BODY_BYTES;

const field = (value: Value | undefined, key: string): Value =>
  value instanceof Map ? (value.get(key) ?? null) : null;

function messageOf(message: Value): WireMessage | undefined {
  const [headers, body] = [field(message, "headers"), field(message, "content")];
  const pairs = (Array.isArray(headers) ? headers : []).flatMap((pair) =>
    Array.isArray(pair) ? [[String(pair[0]).toLowerCase(), String(pair[1])]] : [],
  );
  return Buffer.isBuffer(body) ? { headers: Object.fromEntries(pairs), body } : undefined;
}

function importFlow(flow: Value, unread: UnreadTraffic): Imported | "no body" | undefined {
  const [request, response, error] = ["request", "response", "error"].map((key) => field(flow, key)) as [
    Value,
    Value,
    Value,
  ];
  const path = pathOf(String(field(request, "path")));
  const method = String(field(request, "method"));
  if (!dialectOfRoute(method, path)) return void unread.noteRoute(method, path);
  const [sent, received] = [messageOf(request), messageOf(response)];
  if (!sent || (response && !received && !error)) return "no body";
  const started = Number(field(request, "timestamp_start")) * 1000;
  const elapsed = Math.max(0, Number(field(response, "timestamp_end")) * 1000 - started);
  const cause = error ? String(field(error, "msg")) : undefined;
  const byClient = /client|killed|peer closed connection$/i.test(cause ?? "");
  return {
    startedAt: new Date(started).toJSON() ?? "",
    method: "POST",
    path,
    request: sent,
    response: received
      ? {
          ...received,
          status: Number(field(response, "status_code")),
          chunks: [[elapsed, received.body.length]],
        }
      : null,
    ending: cause ? (byClient ? "client-abort" : "server-error") : received ? "complete" : "interrupted",
    error: cause,
  };
}

export async function* readFlows(file: string, warn: Warn): AsyncGenerator<Imported> {
  const handle = await open(file);
  const read = async (position: number, length: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  const unread = new UnreadTraffic();
  let offset = 0;
  try {
    const { size } = await handle.stat();
    while (offset < size) {
      const head = await read(offset, HEAD_BYTES);
      const length = /^\d+$/.test(head.toString()) ? Infinity : extent(head, 0)[1] + 1;
      if (offset + length > size) return warn(`${file} is cut off inside the flow at byte ${offset}`);
      const imported =
        length > MAX_FLOW_BYTES ? "too large" : importFlow(readValue(await read(offset, length)), unread);
      if (imported === "too large")
        warn(`${file}: skipped the flow at byte ${offset}: it is over ${MAX_FLOW_BYTES / 2 ** 20} MB`);
      else if (imported === "no body")
        warn(
          `${file}: skipped the flow at byte ${offset}: its body was streamed and not kept. Run mitmproxy with --set store_streamed_bodies=true`,
        );
      else if (imported && unread.admits(imported)) yield imported;
      offset += length;
    }
  } catch (error) {
    if (offset === 0) throw new ConformError(`${file}: not a mitmproxy flow file: ${describeError(error)}`);
    warn(`${file} is damaged from byte ${offset} on: ${describeError(error)}`);
  } finally {
    unread.report(file, warn);
    await handle.close();
  }
}
