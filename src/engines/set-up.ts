// How a user has set a server up, and the changes that an engine can make to that. All of it is data.
import type { Need } from "../core/engine-traits.js";
import type { ModelHeader } from "../templates/model-file.js";
import type { JsonObject } from "../util/json.js";

export interface Variable {
  name: string;
  value: string;
  /** The flag that it stands for. A change to that flag takes its place. */
  flag?: string;
  /** Set if it is an entry of this configuration file, and not of the environment. */
  file?: string;
}

export interface Settings {
  /** The words in front of the flags. They are known only from a whole command, where a missing flag is not in use. */
  front?: readonly string[];
  args: readonly string[];
  variables: readonly Variable[];
  template?: string;
  model?: ModelHeader;
  /** The most that the model takes, where no header tells. */
  trainedContext?: number;
  /** What a fix stores with the model, in the engine's own terms, on top of what the model has. */
  modelSettings?: JsonObject;
  /** A context size that the model sets, which no setting of the server changes. */
  fixedContext?: number;
  /** The context that one request had in a recording, or on the server whose template is used. A setting wins over it. */
  recordedContext?: number;
}

/** What the user's own command and options come to. */
export interface UserSettings extends Settings {
  /** Where the template comes from. Its publisher may declare a format beside it. */
  templateSource?: string;
  /** The user has named a model on a hub, so the hub may be asked about it. */
  isFromHub?: boolean;
  /** The flags that only the real model could check. */
  uncheckedFlags?: string[];
  notes?: string[];
}

export interface SettingsChange {
  /** What to do, in a sentence. No two changes have the same. */
  step: string;
  add?: string[];
  /** The long names of flags. */
  drop?: string[];
  variables?: Record<string, string>;
  modelSettings?: JsonObject;
  /** One with a name has to be saved under it. */
  template?: { text: string; name?: string };
  /** The tokens that it gives each request, in place of those that a running server has now. */
  context?: number;
  /** What it costs, or what the puppet cannot show of it. */
  caveat?: string;
}

/** `usual-settings` asks to undo whatever is unusual, and fits any fault. */
export type SetUpNeed = Need | "usual-settings" | "keep-earlier-thinking";

export interface ContextLimit {
  /** In tokens, for one request. Undefined where nothing tells. */
  size?: number;
  /** Set where a request may get less than `size`. `reason` is part of a sentence. */
  doubt?: { least?: number; reason: string };
  /** The server refuses a request unless the longest reply that it allows would fit too. */
  reservesReply?: boolean;
  /** What to do, where no setting of the server can raise it. */
  advice?: string;
}

/** Who can reach the server. A fix must not let in anyone else. */
export interface Access {
  host?: string;
  port?: string;
  /** It asks for a key, or speaks TLS. */
  isGuarded?: boolean;
  /** Why the proxy cannot take its place, as the rest of a sentence. */
  proxyObstacle?: string;
}

/** What the command line of a fix needs beside its settings. */
export interface CommandPlan {
  /** The file of a template that the fix has changed. */
  savedTemplate?: string;
  /** As the user gave these to the doctor, and not to the server. */
  givenTemplate?: string;
  givenModelFile?: string;
  /** The flags with which the replay parsed. */
  parsedWith: readonly string[];
  isBehindProxy: boolean;
  repairs: boolean;
}

export interface WrittenCommand {
  words: string[];
  caveats: string[];
}

export interface ServerCommand {
  /** The binary, with any wrapper. */
  location: string;
  front: string[];
  args: string[];
}
