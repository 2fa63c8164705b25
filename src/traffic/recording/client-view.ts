// An exchange as its client saw it, where the proxy changed something on the way.
import { decodeRequest } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import { type Change, defineChange } from "../../core/adapters.js";
import type { ClientView } from "../../core/detail.js";
import type { Exchange, Repair } from "../../core/exchange.js";
import { type Reply, toMessage } from "../../core/reply.js";
import { plural } from "../../util/text.js";

type Repaired = { tools: string[]; field?: string };

const count = ({ tools }: Repaired): string => plural(tools.length, "call");

const REPAIRS: Record<NonNullable<Repair["fault"]>, (params: Repaired) => string> = {
  "call-left": (params) => `--repair gave the client ${count(params)} from ${params.field}.`,
  "arguments-altered": (params) =>
    `--repair gave the client ${count(params)} with the arguments that the model wrote.`,
  "marker-leak": () => "--repair gave the client the reply without its leaked markers.",
  "parse-error": (params) => `--repair gave the client ${count(params)} in place of the server's error.`,
};

export function describeRepair({ fault = "call-left", field, calls }: Repair): Change {
  const params = { tools: calls.map(({ name }) => name), ...(field && { field }) };
  return defineChange("repair", fault, REPAIRS[fault])(params);
}

/** In the order in which they were made. */
export const listChanges = ({ changes = [], repair, replyChanges = [] }: Exchange): Change[] => [
  ...changes,
  ...(repair ? [describeRepair(repair)] : []),
  ...replyChanges,
];

function readClientReply(exchange: Exchange): Reply | undefined {
  const { clientResponse: response, ending } = exchange;
  return (
    (response && dialectOfExchange(exchange).decodeReply({ response, ending }, {}).attempt.reply) ?? undefined
  );
}

/** Its calls have the names that the server knew, as in the later requests that it got. */
export function readRepairedReply(exchange: Exchange): Reply | undefined {
  const { repair } = exchange;
  const reply = repair && readClientReply(exchange);
  return reply && { ...reply, calls: repair.calls };
}

export function readClientView(exchange: Exchange): ClientView | undefined {
  const { clientRequest, clientResponse } = exchange;
  if (!clientRequest && !clientResponse) return undefined;
  const reply = readClientReply(exchange);
  return {
    request: clientRequest && decodeRequest(clientRequest),
    reply: reply ? toMessage(reply) : undefined,
  };
}

/** An adapted exchange with the client's own request and reply. Undefined if the client got no part of it. */
export function asClientSaw(exchange: Exchange): Exchange | undefined {
  const { clientRequest, clientResponse, response, withheld, askedRaw } = exchange;
  if (!clientRequest && !askedRaw) return exchange;
  const request = clientRequest ?? exchange.request;
  if (withheld) return undefined;
  if (!clientResponse) return { ...exchange, request };
  const chunks: [number, number][] = [[response?.chunks.at(-1)?.[0] ?? 0, clientResponse.body.length]];
  return { ...exchange, request, response: { ...clientResponse, chunks }, unstreamed: undefined };
}
