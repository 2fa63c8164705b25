// `doctor --listen`: waits for an agent's first requests, which are kept only in memory.

import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { requestIn } from "../../../apis/dialects.js";
import { ignore } from "../../../core/options.js";
import { declaredTools } from "../../../core/request.js";
import { abortable } from "../../../replay/targets/wrappers.js";
import { LOOPBACK, RECORDER_PORT, serving } from "../../../util/serving.js";
import type { DoctorOptions } from "../options.js";
import { describeAgent, type HeardAgent } from "./heard-agent.js";
import { type HeardRequest, standIn } from "./stand-in.js";

/** An agent may ask for a title or a summary just before or after its real request. */
const PAUSE_MS = 1500;
/** Of each kind, so that a client which keeps asking does not fill the memory. */
const MOST_REQUESTS = 10;

const STILL_WAITING =
  "A request without tools came. Still waiting for one with tools: give the agent a task, and check that its settings let the model call tools.";

const hasTools = ({ api, request }: HeardRequest): boolean =>
  declaredTools(requestIn(api, request).request).length > 0;

export async function listenForAgent(options: DoctorOptions): Promise<HeardAgent> {
  const { port = RECORDER_PORT, signal, onStep = ignore, warn = ignore, onListening = ignore } = options;
  const withTools: HeardRequest[] = [];
  const others: HeardRequest[] = [];
  const arrivals = new EventEmitter();

  function onRequest(heard: HeardRequest): void {
    const kind = hasTools(heard) ? withTools : others;
    if (kind.length < MOST_REQUESTS) kind.push(heard);
    arrivals.emit("request");
  }

  async function waitForAgent(): Promise<void> {
    const pause = () => sleep(PAUSE_MS, undefined, { signal });
    while (withTools.length === 0) {
      await once(arrivals, "request");
      if (withTools.length === 0) await pause();
      if (withTools.length === 0) onStep(STILL_WAITING);
    }
    await pause();
  }

  await serving({ host: LOOPBACK, port }, standIn({ onRequest, onRefusal: warn }), (address) => {
    onListening(address);
    return abortable(waitForAgent(), signal);
  });
  return describeAgent(withTools, others);
}
