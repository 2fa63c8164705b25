// Flow files, as `mitmdump -w` writes them.
import { open } from "node:fs/promises";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import type { Warn } from "../../core/options.js";
import { ConformError, describeError } from "../../util/errors.js";
import { clip } from "../../util/text.js";
import type { Transfer, WireMessage } from "../../util/wire.js";
import { explainFailure } from "./broken-transfers.js";
import { type Imported, pathOf } from "./imported.js";
import { ModelTraffic } from "./model-traffic.js";
import { extent, HEAD_BYTES, readValue, type Value } from "./tnetstring.js";

const MAX_FLOW_BYTES = 3 * MAX_BODY_BYTES;

const field = (value: Value | undefined, key: string): Value =>
  value instanceof Map ? (value.get(key) ?? null) : null;

const NOT_KEPT = "its body was streamed and not kept. Run mitmproxy with --set store_streamed_bodies=true";

const hasBody = (message: Value): boolean => Buffer.isBuffer(field(message, "content"));

function messageOf(message: Value): WireMessage {
  const [headers, body] = [field(message, "headers"), field(message, "content")];
  const pairs = (Array.isArray(headers) ? headers : []).flatMap((pair) =>
    Array.isArray(pair) ? [[String(pair[0]).toLowerCase(), String(pair[1])]] : [],
  );
  return { headers: Object.fromEntries(pairs), body: Buffer.isBuffer(body) ? body : Buffer.alloc(0) };
}

function readEnding(flow: Value): Omit<Transfer, "response"> {
  const [response, error] = [field(flow, "response"), field(flow, "error")];
  if (!error) return { ending: response ? "complete" : "interrupted" };
  const versionOf = (message: Value): string => String(field(message, "http_version"));
  const versions = { request: versionOf(field(flow, "request")), response: versionOf(response) };
  return explainFailure(String(field(error, "msg")), versions);
}

/** A text in its place says why an exchange with a model is skipped. */
function importFlow(flow: Value, traffic: ModelTraffic): Imported | string | undefined {
  const [request, response, error] = [field(flow, "request"), field(flow, "response"), field(flow, "error")];
  if (String(field(request, "method")) !== "POST") return undefined;
  const started = Number(field(request, "timestamp_start")) * 1000;
  const elapsed = Math.max(0, Number(field(response, "timestamp_end")) * 1000 - started);
  const received = messageOf(response);
  const status = Number(field(response, "status_code"));
  const exchange = traffic.admit({
    startedAt: new Date(started).toJSON() ?? "",
    method: "POST",
    path: pathOf(String(field(request, "path"))),
    request: messageOf(request),
    response: hasBody(response) ? { ...received, status, chunks: [[elapsed, received.body.length]] } : null,
    ...readEnding(flow),
  });
  if (!exchange) return undefined;
  if (!hasBody(request) && error && !response)
    return `it failed before its request was kept: ${clip(String(field(error, "msg")), 200)}`;
  return !hasBody(request) || (response && !hasBody(response) && !error) ? NOT_KEPT : exchange;
}

export async function* readFlows(file: string, warn: Warn, onDamage: Warn): AsyncGenerator<Imported> {
  const handle = await open(file);
  const read = async (position: number, length: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  const traffic = new ModelTraffic();
  let offset = 0;
  try {
    const { size } = await handle.stat();
    while (offset < size) {
      const head = await read(offset, HEAD_BYTES);
      const length = /^\d+$/.test(head.toString()) ? Infinity : extent(head, 0)[1] + 1;
      if (offset + length > size) return onDamage(`${file} is cut off inside the flow at byte ${offset}`);
      const imported =
        length > MAX_FLOW_BYTES
          ? `it is over ${MAX_FLOW_BYTES / 2 ** 20} MB`
          : importFlow(readValue(await read(offset, length)), traffic);
      if (typeof imported === "string") warn(`${file}: skipped the flow at byte ${offset}: ${imported}`);
      else if (imported) yield imported;
      offset += length;
    }
  } catch (error) {
    if (offset === 0) throw new ConformError(`${file}: not a mitmproxy flow file: ${describeError(error)}`);
    onDamage(`${file} is damaged from byte ${offset} on: ${describeError(error)}`);
  } finally {
    traffic.report(file, warn);
    await handle.close();
  }
}
