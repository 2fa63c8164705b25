// A capture holds all kinds of traffic. This picks out that with a model, and counts what might be taken for it.

import { bodyText, decodeRequest } from "../../apis/body.js";
import { DIALECTS } from "../../apis/dialects.js";
import { recogniseReply } from "../../apis/recognise.js";
import type { Warn } from "../../core/options.js";
import { type Api, apiOfPath } from "../../core/request.js";
import { countByRoute, describeUnread, isOtherModelRoute, PREFIXED_ROUTE } from "../../core/unread-routes.js";
import { asArray, asObject, type JsonObject, tryParseJson } from "../../util/json.js";
import type { Imported } from "./imported.js";

/** These take a whole conversation, and give no reply to it. */
const HELPER_ROUTES = /\/(?:count_tokens|apply-template|tokenize|render|derender)\/?$/;

const hasMessages = ({ messages }: JsonObject): boolean =>
  asArray(messages).some((message) => typeof asObject(message).role === "string");

/** On Vertex AI and Bedrock, the model is in the path. */
const namesModel = ({ model, anthropic_version }: JsonObject): boolean =>
  typeof (model ?? anthropic_version) === "string";

const replyText = ({ response }: Imported): string => (response && bodyText(response)) ?? "";

/** Many web apps have an /api/chat of their own, whose replies must not be judged as Ollama's. */
function speaksOllama(exchange: Imported, request: JsonObject): boolean {
  if (!namesModel(request)) return false;
  const text = replyText(exchange);
  return !text || exchange.unreadable !== undefined || /^\s*\{.*"(?:done"\s*:|error"\s*:\s*")/s.test(text);
}

/** A web app may only acknowledge a request, and send the model's reply by another way. Open WebUI does so. */
function isAcknowledgement(exchange: Imported, api: Api): boolean {
  const status = exchange.response?.status ?? 0;
  if (status < 200 || status >= 300) return false;
  const text = replyText(exchange);
  // On the API's own route, a model's server is answering, and any other reply than its own is a fault.
  const isOwnRoute = status === 200 && exchange.path.endsWith(DIALECTS[api].path);
  if (isOwnRoute && !/"task_ids?"\s*:/.test(text)) return false;
  const body = tryParseJson(text);
  return body !== undefined && !asObject(body).error && !recogniseReply(text);
}

/** Whether an exchange on a route of one of our APIs is with some other kind of service. */
function isLookAlike(exchange: Imported, api: Api): boolean {
  // Only a model's server has this route, so a request that makes no sense there is a finding.
  if (api === "chat") return isAcknowledgement(exchange, api);
  const request = decodeRequest(exchange.request);
  // A request that the file does not hold is named later, with the reason.
  if (!request) return Boolean(bodyText(exchange.request)) && !exchange.unreadable && !showsModel(exchange);
  if (api === "ollama") return !speaksOllama(exchange, request);
  const asksModel = namesModel(request) || hasMessages(request) || "input" in request;
  return asksModel ? isAcknowledgement(exchange, api) : !showsModel(exchange);
}

/** For a request that does not show what it is for. */
function showsModel(exchange: Imported): boolean {
  const text = replyText(exchange);
  const { type, message } = asObject(asObject(tryParseJson(text)).error);
  return Boolean(recogniseReply(text) || (type && message) || exchange.request.headers["anthropic-version"]);
}

/** The API of an exchange on a route that names none. */
function recogniseByBody(exchange: Imported, request: JsonObject | undefined): Api | undefined {
  const bySegment = PREFIXED_ROUTE.exec(exchange.path)?.[1] as Api | undefined;
  if (!request) return bySegment && recogniseReply(replyText(exchange));
  if (!hasMessages(request) && !("input" in request)) return undefined;
  // A web app's back end may add the model and its tools, and then its replies do not fit the requests.
  if (!namesModel(request) && !bySegment) return undefined;
  const status = exchange.response?.status ?? 0;
  const text = replyText(exchange);
  const showsNoReply = status >= 400 || !text || exchange.unreadable;
  return recogniseReply(text) ?? (showsNoReply && namesModel(request) ? bySegment : undefined);
}

export class ModelTraffic {
  /** One path for each request. */
  readonly #inOtherApis: string[] = [];
  readonly #lookAlikes: string[] = [];

  /** A POST request with its API, or undefined if it is not one to judge. */
  admit(exchange: Imported): Imported | undefined {
    const { path } = exchange;
    const api = apiOfPath(path);
    if (api) {
      if (!isLookAlike(exchange, api)) return exchange;
      // A web app's /api/chat is model traffic all the same.
      (api === "ollama" ? this.#inOtherApis : this.#lookAlikes).push(path);
      return undefined;
    }
    if (HELPER_ROUTES.test(path)) return undefined;
    const request = decodeRequest(exchange.request);
    const shown = recogniseByBody(exchange, request);
    if (shown) return { ...exchange, api: shown };
    const asksModel = request && namesModel(request) && hasMessages(request);
    if (isOtherModelRoute(path) || asksModel || recogniseReply(replyText(exchange)))
      this.#inOtherApis.push(path);
    return undefined;
  }

  report(file: string, warn: Warn): void {
    if (this.#inOtherApis.length > 0) warn(describeUnread(file, this.#inOtherApis));
    if (this.#lookAlikes.length > 0)
      warn(`${file}: left out what holds no exchange with a model: ${countByRoute(this.#lookAlikes)}`);
  }
}
