// The addresses at which a server of the user's may be.
import { PROFILES } from "../../../cases/profiles/cases.js";
import type { Client } from "../../../core/clients.js";
import type { Warn } from "../../../core/options.js";
import { ENGINES } from "../../../engines/registry.js";
import { ConformError } from "../../../util/errors.js";
import { groupBy } from "../../../util/group-by.js";
import type { Provider } from "../agent-settings.js";
import { identifyAddress, readAddress } from "./address.js";
import type { FoundAgent } from "./installed-agents.js";

/** One place that names an address. Its key is for that address alone. */
export interface Mention extends Omit<Provider, "address"> {
  /** Such as "Codex's settings" or "OLLAMA_HOST". */
  source: string;
  client?: Client;
}

export interface Lead {
  url: URL;
  /** Empty for a usual port that nothing names. */
  mentions: Mention[];
}

export const USUAL_PORTS = [...new Set(ENGINES.flatMap(({ running }) => running?.usualPorts ?? []))];

type Named = Provider & Mention;

function listVariables(): Named[] {
  const { env } = process;
  const ofOpenAi = ["OPENAI_BASE_URL", "OPENAI_API_BASE"].map((source) => ({
    source,
    address: env[source] ?? "",
    key: env.OPENAI_API_KEY || undefined,
  }));
  const ofEngines = ENGINES.flatMap(({ addressVariable: source, running }) => {
    const address = (source && env[source]?.trim()) ?? "";
    const isBareHost = /^[\w.-]+$/.test(address);
    return source ? { source, address: isBareHost ? `${address}:${running?.usualPorts[0]}` : address } : [];
  });
  return [...ofOpenAi, ...ofEngines].filter(({ address }) => address !== "");
}

export function listLeads(agents: FoundAgent[], ports: readonly number[], warn: Warn): Lead[] {
  const ofAgents = agents.flatMap(({ client, providers }) =>
    providers.map((provider) => ({ ...provider, client, source: `${PROFILES[client].title}'s settings` })),
  );
  const named = [...ofAgents, ...listVariables()].flatMap(({ address, ...mention }): Lead[] => {
    try {
      return [{ url: readAddress(address), mentions: [mention] }];
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      warn(`the address in ${mention.source} is not an HTTP address`);
      return [];
    }
  });
  const usual = ports.map((port): Lead => ({ url: readAddress(`:${port}`), mentions: [] }));
  const groups = groupBy([...named, ...usual], ({ url }) => identifyAddress(url));
  return [...groups.values()].map((same) => ({
    url: (same[0] as Lead).url,
    mentions: same.flatMap(({ mentions }) => mentions),
  }));
}
