// All that stands between an agent and its model, and the changes that can be made to it.
import type { AdapterName } from "../../core/adapters.js";
import type { BuildFacts } from "../../engines/llama-cpp/server/build-facts.js";
import { editFlags } from "../../engines/llama-cpp/server-command.js";
import { type Preamble, withPreambles } from "../../templates/preambles.js";

export const OTHER_ENGINE_KINDS = ["ollama", "vllm", "sglang"] as const;

export type OtherEngine = (typeof OTHER_ENGINE_KINDS)[number];

export interface Server {
  /** The option that named it. */
  kind: "llamaServer" | "server" | OtherEngine;
  /** A path, a command or a URL. */
  location: string;
  label: string;
  /** Only of a llama-server binary. */
  build?: BuildFacts;
  /** The name of the user's own model, on Ollama. */
  model?: string;
}

export interface SetUp {
  server: Server;
  args: readonly string[];
  /** Ollama is set up through these. */
  variables?: Record<string, string>;
  /** Without any preamble. A live server has its own. */
  template?: string;
  preambles: readonly Preamble[];
  /** The context that one request had in a recording. Flags that set a size win over it. */
  recordedContext?: number;
  adapters: readonly AdapterName[];
  relax: readonly string[];
  repair: boolean;
}

export interface SetUpChange {
  /** What to do, in a sentence. No two changes have the same. */
  step: string;
  add?: string[];
  /** The long names of flags. */
  drop?: string[];
  variables?: Record<string, string>;
  /** One with a name has to be saved under it. */
  template?: { text: string; name?: string };
  preamble?: Preamble;
  server?: Server;
  adapter?: AdapterName;
  relax?: string[];
  repair?: boolean;
  /** What it costs, or what the puppet cannot show of it. */
  caveat?: string;
}

export const AS_IT_IS = { preambles: [], adapters: [], relax: [], repair: false } as const;

function applyChange(setUp: SetUp, change: SetUpChange): SetUp {
  const { add = [], drop = [], template, preamble, server, adapter, relax = [], repair } = change;
  return {
    ...setUp,
    server: server ?? setUp.server,
    // One engine's flags mean nothing to another.
    args: server && server.kind !== setUp.server.kind ? [] : editFlags(setUp.args, drop, add),
    variables: { ...setUp.variables, ...change.variables },
    template: template?.text ?? setUp.template,
    preambles: preamble ? [...setUp.preambles, preamble] : setUp.preambles,
    adapters: adapter ? [...new Set([...setUp.adapters, adapter])] : setUp.adapters,
    relax: [...setUp.relax, ...relax],
    repair: repair ?? setUp.repair,
  };
}

export const applyChanges = (base: SetUp, changes: readonly SetUpChange[]): SetUp =>
  changes.reduce(applyChange, base);

/** The text that the server gets. */
export const servedTemplate = ({ template, preambles }: SetUp): string | undefined =>
  template && withPreambles(template, preambles);

export const isLive = ({ server }: Pick<SetUp, "server">): boolean => server.kind === "server";

export const isOtherEngine = (server: Server): server is Server & { kind: OtherEngine } =>
  server.kind !== "llamaServer" && server.kind !== "server";

/** The flag that names such a server to `conform run`. */
export const targetFlag = ({ kind }: Server): string => (kind === "llamaServer" ? "llama-server" : kind);

/** These have to be told which parsers to use. */
export const namesParsers = ({ kind }: Server): boolean => kind === "vllm" || kind === "sglang";
