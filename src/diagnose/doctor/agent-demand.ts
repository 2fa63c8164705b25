// An agent may demand more context than its requests need.
import { PROFILES } from "../../cases/profiles/cases.js";
import type { Client } from "../../core/clients.js";
import type { ContextLimit } from "../../engines/set-up.js";
import { judgeRoom, type RoomVerdict, spellNumber } from "./room-to-work.js";

/** `needed` is the verdict on the room that its requests need. */
export function withDemand(
  needed: RoomVerdict,
  client: Client | undefined,
  limit: ContextLimit,
): RoomVerdict {
  const { title, leastContext } = client ? PROFILES[client] : {};
  if (leastContext === undefined) return needed;
  const demanded = judgeRoom({ least: leastContext, most: leastContext }, limit, 0);
  const fault = needed.fault ?? demanded.fault;
  if (!fault) return { condition: demanded.condition ?? needed.condition };
  const demand = `${title} demands a context of at least ${spellNumber(leastContext)} tokens`;
  const { contextSize } = fault.params ?? {};
  return {
    fault: {
      ...fault,
      params: { ...(needed.fault ? fault.params : { contextSize }), leastContext },
      message: needed.fault
        ? `${fault.message} ${demand}.`
        : `${demand}, and the server's has ${spellNumber(Number(contextSize))}.`,
    },
  };
}
