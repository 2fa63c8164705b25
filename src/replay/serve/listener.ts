// Answers HTTP requests from a library of recorded exchanges.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import type { Difference } from "../../core/result.js";
import { describeError } from "../../util/errors.js";
import { flatHeaders } from "../../util/http.js";
import { type Json, stringifyJson } from "../../util/json.js";
import { readBodyWithin, sendJson } from "../../util/serving.js";
import { clip } from "../../util/text.js";
import { play } from "./answer.js";
import type { Library, Miss } from "./library.js";
import { showModel, sideAnswer } from "./side-routes.js";

const SHOWN_DIFFERENCES = 5;
const CONTEXT = 30;

export interface ServeOptions {
  timed: boolean;
  onAnswer(id: string): void;
  onRefusal(message: string): void;
}

function excerpt(value: Json | undefined, offset = 0): string {
  if (value === undefined) return "nothing";
  const start = Math.max(0, offset - CONTEXT);
  const shown = typeof value === "string" && start > 0 ? `…${value.slice(start)}` : value;
  return clip(stringifyJson(shown), 4 * CONTEXT);
}

const describe = ({ path, expected, actual, offset }: Difference) => ({
  path,
  recorded: excerpt(expected, offset),
  received: excerpt(actual, offset),
});

function errorOf({ nearest, differences }: Miss) {
  const shown = differences.slice(0, SHOWN_DIFFERENCES).map(describe);
  const more = differences.length - shown.length;
  const message = [
    `No recorded request matches. The nearest is ${nearest}, which differs in:`,
    ...shown.map(({ path, recorded, received }) => `${path}: recorded ${recorded}, received ${received}`),
    ...(more > 0 ? [`and ${more} more`] : []),
  ].join("\n");
  return { message, nearest, differences: shown };
}

export function recordingListener(
  library: Library,
  { timed, onAnswer, onRefusal }: ServeOptions,
): RequestListener {
  // Statuses below 500, which no client retries. The body has the shape that each API's clients read.
  function refuse(outgoing: ServerResponse, code: number, error: { message: string }): void {
    onRefusal(error.message);
    const type = code === 404 ? "not_found_error" : "invalid_request_error";
    const wantsText = outgoing.req.url?.startsWith("/api/");
    const body = wantsText
      ? { ...error, error: error.message }
      : { type: "error", error: { code, type, ...error } };
    sendJson(outgoing, code, body);
  }

  async function respond(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "GET", url = "/" } = incoming;
    const path = url.replace(/\?.*/s, "");
    if (method !== "POST") {
      const side = sideAnswer(library, path);
      if (side) return sendJson(outgoing, 200, side);
      return refuse(outgoing, 404, { message: `The recording has no answer to ${method} ${path}` });
    }
    const body = await readBodyWithin(incoming, MAX_BODY_BYTES);
    if (!body)
      return refuse(outgoing, 413, { message: `The request is over ${MAX_BODY_BYTES / 2 ** 20} MB` });
    const request = { headers: flatHeaders(incoming), body };
    const shown = showModel(library, path, request);
    if (shown) return sendJson(outgoing, 200, shown);
    const found = library.take({ method, path, request });
    if ("differences" in found) return refuse(outgoing, 404, errorOf(found));
    onAnswer(found.id);
    await play(found, outgoing, timed);
  }

  return (incoming, outgoing) =>
    respond(incoming, outgoing).catch((error) => {
      if (outgoing.headersSent || outgoing.destroyed) outgoing.destroy();
      else refuse(outgoing, 400, { message: `The request cannot be answered: ${describeError(error)}` });
    });
}
