// The things of a request that a prompt can fail to show as it should.
import { type Advice, defineFault, type Fault, fixedFault } from "../../core/fault.js";
import type { ToolCall } from "../../core/reply.js";

export interface Gap {
  fault: Fault;
  /** The model cannot work without it. */
  grave: boolean;
  /** It changes what the model is told, so it fails even a case that is there to test a parser. */
  failsAnyCase?: boolean;
  /** Set where the prompt does not show whether the server or the template did it: how to find out. */
  doubt?: Advice;
  /** Where it stands, and its text. */
  in: string;
  text: string;
  /** For a call: its place among those of its message. */
  callIndex?: number;
}

/** A grave gap at this path of the request. */
export function gapIn(path: string, fault: Fault, text: string): Gap {
  return { grave: true, fault, in: `request.${path}`, text };
}

type Named = { name: string };
type Role = { role: string };
export type PastCall = { id: string; tool: string };
type PastResult = { id: string };

export const toPastCall = ({ id, name }: ToolCall): PastCall => ({ id: id ?? "", tool: name });

const earlierCall = ({ id, tool }: PastCall): string => `the earlier call ${id} to ${tool}`;

export const GAPS = {
  noTools: fixedFault("tools-missing", "The prompt lists none of the request's tools."),
  tool: defineFault("tool-missing", ({ name }: Named) => `The prompt lacks the tool ${name}.`, ["name"]),
  parameter: defineFault(
    "parameter-missing",
    ({ name }: Named) => `The prompt lacks the parameter ${name}.`,
    ["name"],
  ),
  description: defineFault(
    "description-missing",
    ({ name }: Named) => `The prompt lacks the description of ${name}.`,
    ["name"],
  ),
  instructions: defineFault(
    "instructions-missing",
    ({ role }: Role) => `The prompt lacks a ${role} message.`,
    ["role"],
  ),
  call: defineFault("call-missing", (call: PastCall) => `The prompt lacks ${earlierCall(call)}.`),
  argument: defineFault(
    "argument-missing",
    (call: PastCall) => `The prompt lacks ${earlierCall(call)}, or an argument of it.`,
  ),
  callOrder: defineFault(
    "call-out-of-order",
    (call: PastCall) => `The prompt has ${earlierCall(call)} out of order.`,
  ),
  argumentsTwice: defineFault(
    "arguments-encoded-twice",
    (call: PastCall) => `The prompt has the arguments of ${earlierCall(call)} encoded twice.`,
  ),
  listRunTogether: defineFault(
    "list-run-together",
    (call: PastCall & { key: string }) =>
      `The prompt runs the items of ${call.key} together, in ${earlierCall(call)}.`,
  ),
  result: defineFault("result-missing", ({ id }: PastResult) => `The prompt lacks the result for ${id}.`),
  resultOrder: defineFault(
    "result-out-of-order",
    ({ id }: PastResult) => `The prompt has the result for ${id} out of order.`,
  ),
  resultTwice: defineFault(
    "result-encoded-twice",
    ({ id }: PastResult) => `The prompt has the result for ${id} encoded twice.`,
  ),
  instructionsMisplaced: defineFault(
    "instructions-misplaced",
    ({ role }: Role) => `The developer message lacks the caller's ${role} message.`,
    ["role"],
  ),
  functionMisplaced: defineFault(
    "function-misplaced",
    ({ name }: Named) => `The function ${name} is not in the developer message.`,
    ["name"],
  ),
  builtInMisplaced: defineFault(
    "built-in-misplaced",
    ({ name }: Named) => `The built-in tool ${name} is not in the system message.`,
    ["name"],
  ),
};
