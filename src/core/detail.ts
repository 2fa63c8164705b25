import type { JsonObject } from "../util/json.js";
import type { StreamStep } from "./observation.js";
import type { Span } from "./reading.js";
import type { AssistantMessage, ToolCall } from "./reply.js";
import type { Api } from "./request.js";

/** The first attempt's spans are those of the result. */
export interface Outline {
  spans?: Span[];
  calls?: ToolCall[];
}

/** The client's side of an exchange. Each part is there only if the proxy changed it. */
export interface ClientView {
  /** In its API's own form. */
  request?: JsonObject;
  reply?: AssistantMessage;
}

/** The bulky evidence behind a result, which the HTML report shows on demand. */
export interface Detail {
  api: Api;
  /** In the shape of the chat API. */
  request: JsonObject;
  /** The request as it was sent, where that is another API's. */
  native?: JsonObject;
  /** The requests above are what the server got. */
  client?: ClientView;
  prompt?: string;
  /** The order in which the template writes the parts of the conversation, where it was rendered to see that. */
  layout?: number[];
  /** For each attempt what the reference parser reads in its raw output, or null if the first has the same. */
  readings?: (Outline | null)[];
  /** For each attempt its events, or null if it was not streamed. */
  streams: (StreamStep[] | null)[];
}
