// The thread that forwards and records. It does nothing else, so that nothing else can hold traffic up.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Stops } from "../../formats/scan/input.js";
import { connectionPool, displayUrl } from "../../llama/http.js";
import { causeOf } from "../../model/errors.js";
import { nextExchangeNumber } from "../recording/numbering.js";
import { RecordingWriter } from "../recording/writer.js";
import type { Answer, ListenOptions, Notice, Order, Settings } from "./messages.js";
import { Outbox } from "./outbox.js";
import { Relay, type RelayOptions, sendError } from "./relay.js";
import { Scribe } from "./scribe.js";

const { host, port } = workerData as ListenOptions;
const main = parentPort as MessagePort;
const outbox = new Outbox<Notice>(main);
const notify = (notice: Notice): void =>
  outbox.send(
    notice,
    notice.type === "answer" || gateClosed || (notice.type === "ended" && !!forwarding?.repair),
  );
const answer = (members: Omit<Answer, "type">): void => notify({ type: "answer", ...members });
const warn = (message: string): void => notify({ type: "warning", message });

const relays = new Set<Relay>();
let forwarding: RelayOptions | undefined;
let scribe: Scribe | undefined;
let gateClosed = false;

const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
  if (!forwarding) return sendError(outgoing, 503, "unavailable_error", "The server is starting");
  const relay = new Relay(incoming, outgoing, forwarding);
  relays.add(relay);
  outgoing.on("close", () => relays.delete(relay));
});

async function record({ upstream: address, folder, unstream, callOpeners }: Settings): Promise<void> {
  const upstream = new URL(address);
  const first = await nextExchangeNumber(folder);
  const writer = new RecordingWriter(folder, displayUrl(upstream), first, warn);
  const ready = Object.assign(new Scribe(writer, first, notify), { gateClosed });
  scribe = ready;
  forwarding = {
    upstream,
    pool: connectionPool(upstream, { lingers: true }),
    unstream,
    repair: callOpeners && new Stops(callOpeners),
    begin: (path, request) => ready.begin(path, request),
    oversized: () => ready.oversized(),
  };
  answer({ file: writer.path });
}

function obey(order: Order): void {
  if (order.type === "evidence") scribe?.evidence(order.ticket, order.evidence);
  else if (order.type === "admit") scribe?.admit(order.ticket);
  else if (order.type === "gate") {
    gateClosed = order.closed;
    if (scribe) scribe.gateClosed = gateClosed;
  } else if (order.type === "record")
    record(order.settings).catch((error) => answer({ refusal: causeOf(error) }));
  else if (order.type === "interrupt") {
    for (const relay of relays) relay.abandon("interrupted");
    server.close();
    server.closeAllConnections();
    answer({});
  } else {
    try {
      scribe?.writer.close();
    } finally {
      answer({ recorded: scribe?.recorded });
    }
  }
}

// One exchange that goes wrong must not end all the others.
process.on("uncaughtException", (error) => warn(`this is a fault in conform itself:\n${error.stack}`));
main.on("message", (orders: Order[]) => orders.forEach(obey));

server.on("error", (error) => {
  if (server.listening) warn(`cannot take a connection: ${causeOf(error)}`);
  else
    answer({
      refusal: `cannot listen on ${host}:${port}: ${causeOf(error)}. Choose another with --port or --host`,
    });
});
server.listen(port, host, () => answer({ port: (server.address() as AddressInfo).port }));
