// What the proxy's parts share about replies.
import { DIALECTS } from "../apis/dialects.js";
import type { Attempt } from "../core/observation.js";
import type { Api } from "../core/request.js";
import { asNumber, type JsonObject } from "../util/json.js";
import type { WireResponse } from "../util/wire.js";

/** The proxy reads and writes only a reply's first choice. */
export const asksForSeveralChoices = ({ n }: JsonObject): boolean => asNumber(n ?? 1) > 1;

/** What a response says, if no more of it comes. */
export const readAsFinished = (api: Api, response: Omit<WireResponse, "chunks">): Attempt =>
  DIALECTS[api].decodeReply({ response: { ...response, chunks: [] }, ending: "complete" }, {}).attempt;
