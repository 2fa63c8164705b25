// The thread that forwards and records. It does nothing else, so that nothing else can hold traffic up.

import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { dialectOfRoute } from "../../apis/dialects.js";
import { isOtherModelRoute, PREFIXED_ROUTE } from "../../core/unread-routes.js";
import { ENGINES } from "../../engines/registry.js";
import { nextExchangeNumber } from "../../traffic/recording/numbering.js";
import { describeError } from "../../util/errors.js";
import { checkHostsOf, type HostCheck } from "../../util/host-check.js";
import { connectionPool } from "../../util/http.js";
import { withoutRepeats } from "../../util/warn-once.js";
import type { WireMessage } from "../../util/wire.js";
import type { Plan } from "../adapters/planner.js";
import { explainRefusedHost } from "./allowed-hosts.js";
import { ExchangeWriter } from "./exchange-writer.js";
import { pathOf } from "./headers.js";
import type { Answer, ListenOptions, Notice, Order, Settings } from "./messages.js";
import { Outbox } from "./outbox.js";
import { Relay, type RelayOptions, sendError } from "./relay.js";
import { readStoppedConversation } from "./resumable.js";
import { openSink } from "./sinks.js";
import { asksForWebSocket, declineUpgrade, refuseUpgrade, tunnel } from "./upgrade.js";

/** A dead server's last bytes have all arrived, so reading them takes far less. */
const LAST_BYTES_MS = 500;

const { host, port, allowedHosts } = workerData as ListenOptions;
const main = parentPort as MessagePort;
const outbox = new Outbox<Notice>(main);
/** A client may be waiting for what the main thread makes of it. */
const isUrgent = ({ type }: Notice): boolean =>
  type === "answer" ||
  type === "plan" ||
  gateClosed ||
  (type === "ended" && Boolean(forwarding?.repair || forwarding?.plan));
const notify = (notice: Notice): void => outbox.send(notice, isUrgent(notice));
const answer = (members: Omit<Answer, "type">): void => notify({ type: "answer", ...members });
const warn = (message: string): void => notify({ type: "warning", message });

const relays = new Set<Relay>();
let forwarding: RelayOptions | undefined;
let gateClosed = false;

/** Requests that came before the server was ready and checked. Each is released with undefined if it never is. */
const early: ((options: RelayOptions | undefined) => void)[] = [];
const warnOfWebSocket = withoutRepeats(warn);
const warnOfRoute = withoutRepeats(warn);
const warnOfHost = withoutRepeats(warn);
let acceptsHost: HostCheck = () => false;

const awaitedPlans = new Map<number, (plan: Plan | undefined) => void>();
let nextPlanId = 0;

function askForPlan(path: string, request: WireMessage): Promise<Plan | undefined> {
  const id = nextPlanId++;
  notify({ type: "plan", id, path, request });
  return new Promise<Plan | undefined>((resolve) => awaitedPlans.set(id, resolve)).finally(() =>
    awaitedPlans.delete(id),
  );
}

function adopt(relay: Relay): void {
  relays.add(relay);
  relay.ended.then(() => relays.delete(relay));
}

function warnOfUnreadRoute(incoming: IncomingMessage, { lack }: ExchangeWriter): void {
  const path = pathOf(incoming);
  if (incoming.method !== "POST" || dialectOfRoute("POST", path)) return;
  if (isOtherModelRoute(path) || PREFIXED_ROUTE.test(path))
    warnOfRoute(`requests to ${path} are passed on but ${lack}, since conform does not know that route`);
}

/** Why the request is refused, if it is. */
function checkHost(incoming: IncomingMessage): string | undefined {
  if (acceptsHost(incoming)) return undefined;
  const refusal = explainRefusedHost(incoming);
  warnOfHost(refusal);
  return refusal;
}

function whenForwarding(release: (typeof early)[number]): void {
  if (forwarding) release(forwarding);
  else early.push(release);
}

const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
  const refusal = checkHost(incoming);
  if (refusal) return sendError(outgoing, 403, "permission_error", refusal);
  whenForwarding((options) => {
    if (outgoing.destroyed) return;
    if (!options)
      return sendError(outgoing, 503, "unavailable_error", "conform stopped before its server was ready");
    warnOfUnreadRoute(incoming, options.writer);
    const stopped = readStoppedConversation(incoming);
    if (stopped) for (const relay of relays) relay.noteStop(stopped);
    adopt(new Relay(incoming, outgoing, options));
  });
});

server.on("upgrade", (incoming: IncomingMessage, socket: Duplex, rest: Buffer) => {
  if (!asksForWebSocket(incoming)) return declineUpgrade(server, incoming, socket, rest);
  socket.on("error", () => socket.destroy());
  const refusal = checkHost(incoming);
  if (refusal) return refuseUpgrade(socket, "403 Forbidden", refusal);
  whenForwarding((options) => {
    if (options?.writer.sink.path)
      warnOfWebSocket("a WebSocket is passed through, but what it carries is NOT recorded");
    if (options && !socket.destroyed) tunnel(options.upstream, incoming, socket, rest);
    else socket.destroy();
  });
});

async function interrupt(serverDied: boolean): Promise<void> {
  server.close();
  for (const release of early.splice(0)) release(undefined);
  // Behind a client that reads slowly, the break in a reply has not been reached yet.
  const mayBeBroken = [...relays].filter((relay) => serverDied || relay.waitsForClient);
  await Promise.race([Promise.all(mayBeBroken.map((relay) => relay.readToEnd())), sleep(LAST_BYTES_MS)]);
  for (const relay of relays) relay.abandon("interrupted");
  server.closeAllConnections();
}

async function record(settings: Settings): Promise<void> {
  const { folder, unstream, repair, retriesEmpty, askRawOf, adapts } = settings;
  const upstream = new URL(settings.upstream);
  const first = folder === undefined ? 1 : await nextExchangeNumber(folder);
  const sink = openSink(settings, first, warn, (exchange) => notify({ type: "passed", exchange }));
  forwarding = {
    upstream,
    pool: connectionPool(upstream, { lingers: true }),
    unstream,
    repair,
    retriesEmpty,
    askRaw: ENGINES.find(({ traits }) => traits.id === askRawOf)?.rawOutputRequest,
    plan: adapts ? askForPlan : undefined,
    adopt,
    writer: new ExchangeWriter(sink, first, notify, () => gateClosed),
  };
  for (const release of early.splice(0)) release(forwarding);
  answer({ file: sink.path });
}

function obey(order: Order): void {
  const writer = forwarding?.writer;
  if (order.type === "evidence") writer?.evidence(order.ticket, order.evidence, order.verdict);
  else if (order.type === "plan") awaitedPlans.get(order.id)?.(order.plan);
  else if (order.type === "admit") writer?.admit(order.ticket);
  else if (order.type === "gate") gateClosed = order.closed;
  else if (order.type === "record")
    record(order.settings).catch((error) => answer({ refusal: describeError(error) }));
  else if (order.type === "interrupt") interrupt(order.serverDied).finally(() => answer({}));
  else {
    try {
      writer?.sink.close();
    } finally {
      answer({ recorded: writer?.recorded });
    }
  }
}

// One exchange that goes wrong must not end all the others.
process.on("uncaughtException", (error) => warn(`this is a fault in conform itself:\n${error.stack}`));
main.on("message", (orders: Order[]) => orders.forEach(obey));

server.on("error", (error) => {
  if (server.listening) warn(`cannot take a connection: ${describeError(error)}`);
  else
    answer({
      refusal: `cannot listen on ${host}:${port}: ${describeError(error)}. Choose another with --port or --host`,
    });
});
server.listen(port, host, () => {
  acceptsHost = checkHostsOf(server, allowedHosts);
  answer({ port: (server.address() as AddressInfo).port });
});
