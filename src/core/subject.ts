import type { JsonObject } from "../util/json.js";
import type { Change } from "./adapters.js";
import type { Client } from "./clients.js";
import type { ClientView } from "./detail.js";
import type { Expectation } from "./expectation.js";
import type { Observed } from "./observation.js";
import type { Reply } from "./reply.js";
import type { Api, Tool } from "./request.js";
import type { Level } from "./result.js";

/** What gets replayed: a case, or a recorded exchange seen as one. */
export interface Subject {
  id: string;
  title?: string;
  tags: string[];
  source?: string;
  /** The case file or recording that it came from. */
  file: string;
  /** The agent that sends this request, where that is known. */
  client?: Client;
  /** It stands for an agent at work, so the context must also hold a reply and a file that is read. */
  needsRoom?: boolean;
  api: Api;
  /** In the shape of the chat API. */
  request: JsonObject;
  /** The request itself, where `api` is another. */
  native?: JsonObject;
  serverArgs: string[];
  format?: string;
  /** That format as data, where no module or release has it. */
  formatDeclaration?: object;
  /** A file name, to be looked up only by a target that renders it. */
  template?: string;
  output?: string;
  /** The token after `output`, where that is not the EOS token. */
  endToken?: string;
  thinkingOpen?: boolean;
  /** A token limit ended `output`, not the model. */
  cutOff: boolean;
  live: boolean;
  /** With each matcher in words. */
  expect?: Expectation;
  /** The same as it was written, if it has matchers. */
  matching?: JsonObject;
  /** Rules that it should trigger. */
  expectedFindings: string[];
  /** Rules that fail it as they failed the exchange that it was made of, whichever layer they blame. */
  promotedFor?: string[];
  /** Its fault lay in a reply whose raw output was not captured. */
  needsOutput?: boolean;
  /** Its own settings of rules. The user's come after them. */
  levels?: Record<string, Level>;
  /** What had to be made up when its template wrote `output`. */
  guess?: string;
  /** Why a fault in it is only a warning, as a clause that can follow "since". */
  excuse?: string;
  /** What another renderer wrote in place of `output`. */
  otherRendering?: { renderer: string; output: string };
  /** Why its template could not write it. No target runs it. */
  unwritten?: string;
  /** Asks the puppet for fewer attempts: only the whole reply, or that and one stream. */
  onlyUpTo?: "whole" | "streamed";
  /** For an exchange: what happened when it was recorded. */
  recorded?: Observed;
  /** For an exchange that the proxy changed. `request` is then what the server got. */
  proxied?: { changes: Change[]; client?: ClientView };
  /** The tools of `request` with the schemas that the client declared, where relax-schemas changed those. */
  unrelaxedTools?: Tool[];
  /** What `--repair` gave the client in place of the recorded reply, and so what later requests send back. */
  repairedReply?: Reply;
}
