// The HTTP APIs through which a client can ask for a reply, behind one interface.
import type { Transfer } from "../model/exchange.js";
import type { JsonObject } from "../model/json.js";
import type { Api } from "../model/request.js";
import { CHAT_PATH, type Decoded, decodeReply } from "./chat.js";

export interface Dialect {
  api: Api;
  path: string;
  /** Matches its path under any prefix. */
  route: RegExp;
  /** The chat request that means the same, which is what rules read and `/apply-template` takes. */
  toChat(request: JsonObject): JsonObject;
  /** Never throws: whatever cannot be read becomes the attempt's failure. */
  decodeReply(transfer: Transfer, request: JsonObject): Decoded;
}

const chat: Dialect = {
  api: "chat",
  path: CHAT_PATH,
  route: /\/chat\/completions\/?$/,
  toChat: (request) => request,
  decodeReply,
};

const DIALECTS = [chat];

/** Undefined for a route that asks for no reply of a model. */
export function dialectOfRoute(method: string, path: string): Dialect | undefined {
  return method === "POST" ? DIALECTS.find(({ route }) => route.test(path)) : undefined;
}

export const dialectOfExchange = ({ path }: { path: string }): Dialect =>
  dialectOfRoute("POST", path) ?? chat;
