import type { JsonObject } from "./json.js";
import type { StreamStep } from "./observation.js";
import type { Api } from "./request.js";

/** The bulky evidence behind a result, which the HTML report shows on demand. */
export interface Detail {
  api: Api;
  /** In the shape of the chat API. */
  request: JsonObject;
  /** The request as it was sent, where that is another API's. */
  native?: JsonObject;
  prompt?: string;
  /** For each attempt its events, or null if it was not streamed. */
  streams: (StreamStep[] | null)[];
}
