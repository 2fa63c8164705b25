// All that stands between an agent and its model, and the changes that can be made to it.

import type { AdapterName } from "../../core/adapters.js";
import type { Api } from "../../core/request.js";
import { Program } from "../../engines/program.js";
import type { Settings, SettingsChange, WrittenCommand } from "../../engines/set-up.js";
import { type Preamble, withPreambles } from "../../templates/preambles.js";

/** A running server at an address. Nothing of it can be changed from outside. */
export class LiveServer extends Program {
  writeCommand(): WrittenCommand {
    return { words: [], caveats: [] };
  }
}

/** Its `template` is without any preamble. A live server has its own. */
export interface SetUp extends Settings {
  server: Program;
  preambles: readonly Preamble[];
  adapters: readonly AdapterName[];
  relax: readonly string[];
  repair: boolean;
  /** The model's format, where the user's config file names it for repair. */
  format?: string;
}

export interface SetUpChange extends SettingsChange {
  preamble?: Preamble;
  server?: Program;
  adapter?: AdapterName;
  relax?: string[];
  repair?: boolean;
  /** It counts only if every prompt that was right stays as it was, byte for byte. */
  keepsPrompts?: boolean;
}

export const AS_IT_IS = { preambles: [], adapters: [], relax: [], repair: false } as const;

/** One engine's flags and variables mean nothing to another. */
export function onServer(setUp: SetUp, server: Program): SetUp {
  if (server.engine === setUp.server.engine) return { ...setUp, server };
  return {
    ...setUp,
    server,
    front: undefined,
    args: [],
    variables: [],
    fixedContext: undefined,
    modelSettings: undefined,
  };
}

function changeSettings(
  { server: { syntax }, args, variables }: SetUp,
  { add = [], drop = [], variables: set = {} }: SettingsChange,
): Pick<Settings, "args" | "variables"> {
  const changedFlags = [...drop, ...syntax.list(add).map(({ name }) => name)];
  const kept = variables.filter(({ name, flag = "" }) => !(name in set) && !changedFlags.includes(flag));
  return {
    args: syntax.edit(args, drop, add),
    variables: [...kept, ...Object.entries(set).map(([name, value]) => ({ name, value }))],
  };
}

function applyChange(before: SetUp, change: SetUpChange): SetUp {
  const { template, preamble, server, adapter, relax = [], repair } = change;
  const setUp = server ? onServer(before, server) : before;
  return {
    ...setUp,
    ...changeSettings(setUp, change),
    modelSettings: change.modelSettings
      ? { ...setUp.modelSettings, ...change.modelSettings }
      : setUp.modelSettings,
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

export const isLive = ({ server }: Pick<SetUp, "server">): boolean => server instanceof LiveServer;

/** A trial may know the raw output where the real proxy would not get it. */
export function proxyGetsOutput({ server }: SetUp, api: Api, hasFailed: boolean): boolean {
  if (isLive({ server })) return server.running?.server.engine.rawOutputRequest !== undefined;
  const isCutShort = hasFailed && server.engine.traits.stopsAtParseError;
  return !isCutShort && (server.abilities.apis?.includes(api) ?? true);
}
