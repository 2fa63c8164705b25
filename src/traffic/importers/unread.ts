// A capture holds all kinds of traffic. Of what is left unread, that with a model must not go unmentioned.
import { bodyText, decodeRequest } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import { asksForReply } from "../../apis/ollama/request.js";
import { isOtherModelRoute } from "../../core/request.js";
import { clip, plural } from "../../util/text.js";
import type { Imported, Warn } from "./imported.js";

const SHOWN_ROUTES = 5;

/** Many web apps have an /api/chat of their own, whose replies must not be judged as Ollama's. */
function speaksOllama({ request, response }: Imported): boolean {
  if (typeof decodeRequest(request)?.model !== "string") return false;
  return response?.status !== 200 || /^\s*\{.*"(?:done|error)"\s*:/s.test(bodyText(response) ?? "");
}

export class UnreadTraffic {
  readonly #counts = new Map<string, number>();

  /** For a request to a route that no API of ours has. */
  noteRoute(method: string, path: string): void {
    if (method === "POST" && isOtherModelRoute(path)) this.#count(path);
  }

  /** Whether an exchange on a route of ours is one to judge. */
  admits(exchange: Imported): boolean {
    if (dialectOfExchange(exchange).api !== "ollama") return true;
    if (speaksOllama(exchange)) return asksForReply(decodeRequest(exchange.request) ?? {});
    this.#count(exchange.path);
    return false;
  }

  report(file: string, warn: Warn): void {
    const routes = [...this.#counts].map(
      ([path, count]) => `${plural(count, "request")} to ${clip(path, 100)}`,
    );
    const more = routes.length > SHOWN_ROUTES ? ", and more" : "";
    if (routes.length > 0)
      warn(
        `${file}: did not read model traffic in an API that conform does not know: ${routes.slice(0, SHOWN_ROUTES).join(", ")}${more}`,
      );
  }

  #count(path: string): void {
    this.#counts.set(path, (this.#counts.get(path) ?? 0) + 1);
  }
}
