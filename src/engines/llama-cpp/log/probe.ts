// Whether a log is a server's verbose log: the server is sent a word, and the log must repeat it.
import { randomUUID } from "node:crypto";
import { PROBE_PREFIX } from "../../../core/probe-word.js";
import { send } from "../../../util/http.js";
import type { LlamaClient } from "../server/client.js";
import type { LogReader } from "./reader.js";

const ECHO_WAIT_MS = 100;

/** `own` is this server's log, but at a level that could not be found out. */
export type LogCheck = "verbose" | "own" | "silent";

interface Probe {
  send(client: LlamaClient, word: string): Promise<unknown>;
  /** What a line that has the word proves, if anything. */
  proves(line: string): LogCheck | undefined;
}

/** Older builds log each request. */
const REQUEST: Probe = {
  send: (client, content) => client.post("/tokenize?autoload=false", { content }),
  proves: () => "verbose",
};

/** Newer ones log only what they make of a Responses request. This one is refused before it reaches the model. */
const CONVERSION: Probe = {
  send: (client, word) =>
    client.post("/v1/responses", { input: "", tool_choice: word, max_output_tokens: 1 }),
  proves: (line) => (line.includes("converted request") ? "verbose" : undefined),
};

/** A newer router logs nothing of a request that names no loaded model, but warns of a stream that it does not know. */
const UNKNOWN_STREAM: Probe = {
  send: ({ url, options }, word) => send(url, `/v1/stream?conv_id=${word}`, { ...options, method: "DELETE" }),
  proves: (line) => (line.includes("conv_id=") ? "own" : undefined),
};

export interface ProbeOptions {
  isRouter: boolean;
  maxWaitMs: number;
  givenUp?(): boolean;
}

/** Probes again and again, since a command that follows the log may take a while to connect. */
export async function checkLog(
  log: LogReader,
  client: LlamaClient,
  { isRouter, maxWaitMs, givenUp }: ProbeOptions,
): Promise<LogCheck> {
  const probes = [REQUEST, isRouter ? UNKNOWN_STREAM : CONVERSION].map((probe) => ({
    ...probe,
    word: PROBE_PREFIX + randomUUID(),
  }));
  let proven: LogCheck | undefined;
  const look = (line: string): void => {
    proven ??= probes.find(({ word }) => line.includes(word))?.proves(line);
  };
  log.on("line", look).on("relayed", look);
  const deadline = performance.now() + maxWaitMs;
  const goesOn = (): boolean =>
    !proven && !givenUp?.() && !client.options.signal?.aborted && performance.now() < deadline;
  while (goesOn())
    for (const probe of probes) {
      if (!proven) await probe.send(client, probe.word);
      await log.waitFor(() => proven, ECHO_WAIT_MS);
    }
  log.off("line", look).off("relayed", look);
  return proven ?? "silent";
}
