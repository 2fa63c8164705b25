// Which agents the doctor checks.
import { PROFILES } from "../../cases/profiles/cases.js";
import { CLIENTS, type Client, USUAL_CLIENTS } from "../../core/clients.js";
import { conformCommand } from "./own-program.js";
import type { RecordedFailure } from "./recorded-failures.js";
import { isLive } from "./set-up.js";
import type { UserSetUp } from "./user-set-up.js";

export const canTry = (agent: Client, { setUp }: UserSetUp): boolean =>
  setUp.server.abilities.apis?.includes(PROFILES[agent].api) ?? true;

/** Those whose logs were read. A pasted text may name none, and the user's own then stand in. */
function listAgentsBehind(failures: RecordedFailure[], user: UserSetUp): Client[] {
  const { setUp, installed = [] } = user;
  const takesAgents = isLive(setUp) || (setUp.template !== undefined && !setUp.server.abilities.onlyParses);
  const usual = installed.length > 0 ? installed : USUAL_CLIENTS;
  const behind = failures.flatMap(({ rebuilt }) => (rebuilt ? (rebuilt.client ?? usual) : []));
  return takesAgents ? [...new Set(behind)].filter((agent) => canTry(agent, user)) : [];
}

/** `note` names those that had to be left out. */
export function chooseAgents(
  user: UserSetUp,
  failures: RecordedFailure[],
): { agents: readonly string[]; note?: string } {
  const { installed, options } = user;
  const { client = [], paths = [], listen } = options;
  if (client.length > 0 || listen) return { agents: client };
  if (paths.length > 0) return { agents: listAgentsBehind(failures, user) };
  if (installed?.length) return { agents: installed };

  const candidates = installed ? CLIENTS : USUAL_CLIENTS;
  const agents = candidates.filter((agent) => canTry(agent, user));
  const leftOut = candidates.filter((agent) => !agents.includes(agent));
  if (leftOut.length === 0) return { agents };
  const command = conformCommand("doctor", "URL", "--address-only");
  const note = `Not checked: ${leftOut.join(", ")}. Their APIs can be tried on this engine only on the running server: ${command}.`;
  return { agents, note };
}
