// Finds out at the start what a set-up can capture, before a day's traffic is recorded without it.

import type { Coverage } from "../../engine.js";
import { genericCoverage } from "../../generic.js";
import type { LogCheck } from "../log/probe.js";
import type { Deployment } from "../server/deployment.js";
import { USE_A_LOG } from "./collector.js";

/** llama-swap's models log only once they are loaded, and a request without its key is not logged. */
export const mayEcho = (kind: Deployment["kind"]): boolean =>
  !["llama-swap", "locked", "other"].includes(kind);

export interface SetUp {
  kind: Deployment["kind"];
  /** The log's name, and whether it is the server's verbose log, where that can be tried. */
  log?: { name: string; check?: LogCheck; overwritten?: boolean };
  unstream: boolean;
}

function assessRawOutput({ log, unstream }: SetUp): [text: string, complete: boolean] {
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

const PROMPT_AND_TEMPLATE: Record<Exclude<Deployment["kind"], "other">, string> = {
  single: "yes",
  router: "yes, for each model of the router",
  "llama-swap": "yes, for each model of llama-swap",
  locked:
    "not checked (the server wants a key. Your client's will be used; set CONFORM_API_KEY to check now)",
  unavailable: "not checked (the server is not ready)",
};

export function assessCoverage(setUp: SetUp): Coverage {
  if (setUp.kind === "other") {
    const ofLog = setUp.log
      ? ` It looks for raw output in ${setUp.log.name}, in case that is a llama-server's log.`
      : "";
    return { ...genericCoverage, text: genericCoverage.text + ofLog };
  }
  const [raw, complete] = assessRawOutput(setUp);
  return {
    text: `Captures raw output: ${raw}. Prompt and template: ${PROMPT_AND_TEMPLATE[setUp.kind]}.`,
    complete: complete && setUp.kind !== "unavailable",
  };
}
