// An agent's log or a pasted text is not the wire. An exchange that is rebuilt from one says what its source lacks.
import type { Client } from "./clients.js";

export type Gap =
  /** The request as it was sent. Its turns are at most a part of the real ones. */
  | "request"
  /** Anything of the conversation. The request only stands in for one, and must not be sent anywhere. */
  | "conversation"
  /** Which tools were declared. */
  | "tools"
  /** Their schemas, or the arguments as the server sent them. */
  | "schemas"
  /** The server's own bytes. */
  | "framing"
  /** Some of the reply, or how it ended. */
  | "whole-reply"
  /** The HTTP status of an error. */
  | "status";

export interface Rebuilt {
  from: "agent-log" | "pasted-text";
  client?: Client;
  lacks: Gap[];
  /** Where it comes from and what to do next, for a reader. */
  note: string;
  /** The agent's words for why no server answered. */
  noAnswer?: string;
}

export const HOW_TO_GET_EVIDENCE = [
  "To get evidence, start your server, and run one of these:",
  "  conform doctor                 # Check your agents on it, and their newest log for this folder",
  "  conform record --upstream URL  # Record the failure as it happens",
].join("\n");
