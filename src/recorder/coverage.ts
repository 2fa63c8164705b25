// Finds out at the start what a set-up can capture, before a day's traffic is recorded without it.
import type { Deployment } from "../llama/deployment.js";
import type { LogCheck } from "../llama/log-probe.js";
import { USE_A_LOG } from "./evidence.js";

export interface Coverage {
  /** One line. */
  text: string;
  complete: boolean;
}

/** llama-swap's models log only once they are loaded, and a request without its key is not logged. */
export const mayEcho = (kind: Deployment["kind"]): boolean => kind !== "llama-swap" && kind !== "locked";

export interface Findings {
  kind: Deployment["kind"];
  /** The log's name, and whether it is the server's verbose log, where that can be tried. */
  log?: { name: string; check?: LogCheck; overwritten?: boolean };
  unstream: boolean;
}

function rawOutput({ log, unstream }: Findings): [text: string, complete: boolean] {
  if (log?.overwritten)
    return [
      "NO (a router's models overwrite one another in --log-file. Pipe its output, with 2>&1, to --server-log -)",
      false,
    ];
  if (log?.check === "verbose") return ["yes", true];
  if (log?.check === "silent")
    return [`NO (${log.name} does not show this server's requests. Start llama-server with -lv 5)`, false];
  if (log) return ["yes, if llama-server runs with -lv 5", true];
  if (unstream)
    return [
      "of successful chat replies, if the server runs with --verbose or takes a request's verbose",
      true,
    ];
  return [
    `NO, not of streams (${USE_A_LOG}, or use --verbose and --unstream. With LLAMA_SERVER_SLOTS_DEBUG=1, its slots give some)`,
    false,
  ];
}

const PROMPT_AND_TEMPLATE: Record<Deployment["kind"], string> = {
  single: "yes",
  router: "yes, for each model of the router",
  "llama-swap": "yes, for each model of llama-swap",
  locked:
    "not checked (the server wants a key. Your client's will be used; set CONFORM_API_KEY to check now)",
  other: "NO (the server has no /props. Give --upstream the address of llama-server itself)",
};

export function coverageOf(findings: Findings): Coverage {
  const [raw, complete] = rawOutput(findings);
  return {
    text: `Captures raw output: ${raw}. Prompt and template: ${PROMPT_AND_TEMPLATE[findings.kind]}.`,
    complete: complete && findings.kind !== "other",
  };
}
