// A capture holds all kinds of traffic. Of what is left unread, that with a model must not go unmentioned.
import { bodyText, decodeRequest } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import { describeUnread, isOtherModelRoute } from "../../core/unread-routes.js";
import type { Imported, Warn } from "./imported.js";

/** Many web apps have an /api/chat of their own, whose replies must not be judged as Ollama's. */
function speaksOllama({ request, response }: Imported): boolean {
  if (typeof decodeRequest(request)?.model !== "string") return false;
  return !response || /^\s*\{.*"(?:done"\s*:|error"\s*:\s*")/s.test(bodyText(response) ?? "");
}

export class UnreadTraffic {
  readonly #paths: string[] = [];

  /** For a request to a route that no API of ours has. */
  noteRoute(method: string, path: string): void {
    if (method === "POST" && isOtherModelRoute(path)) this.#paths.push(path);
  }

  /** Whether an exchange on a route of ours is one to judge. */
  admits(exchange: Imported): boolean {
    if (dialectOfExchange(exchange).api !== "ollama" || speaksOllama(exchange)) return true;
    this.#paths.push(exchange.path);
    return false;
  }

  report(file: string, warn: Warn): void {
    if (this.#paths.length > 0) warn(describeUnread(file, this.#paths));
  }
}
