// Starts `vllm launch render`, which has vLLM's renderer and parsers, and needs neither a GPU nor weights.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ConformError, explaining } from "../../../util/errors.js";
import { clip } from "../../../util/text.js";
import { OFFLINE, startOnFreePort } from "../../python-server.js";
import type { ServerProcess } from "../../server-process.js";
import { VllmClient } from "../client.js";
import type { WeightlessModel } from "./model-folder.js";
import { derendersStreams, HOW_TO_INSTALL } from "./running-server.js";

/** It imports PyTorch twice, which takes minutes on a busy machine. */
const START_TIMEOUT_MS = 600_000;

/** With the usual CUDA wheel, a machine without a GPU needs both of the last two. */
export const RENDER_VARIABLES = {
  ...OFFLINE,
  VLLM_NO_USAGE_STATS: "1",
  VLLM_HOST_IP: "127.0.0.1",
  VLLM_TARGET_DEVICE: "cpu",
  CUDA_VISIBLE_DEVICES: "",
};

/** Each request brings its own template, so that one server does for all templates of a parser. */
export const FIXED_ARGS = [
  "--served-model-name",
  "puppet",
  "--trust-request-chat-template",
  "--enable-auto-tool-choice",
];

const PYTHON_ERROR = /\b\w*(?:Error|Exception): .*|\berror: .*/;
const NO_SUCH_COMMAND =
  /invalid choice: '(?:launch|render)'|unrecognized arguments: .*--trust-request|No module named 'vllm/;

/** The set-up is wrong for every parser, so no other start is worth trying. */
export class NotInstalled extends ConformError {}

export interface RenderPlan {
  model: WeightlessModel;
  /** The flags that choose its parsers. */
  args: string[];
}

function explainFailedStart(binary: string, how: string, lastError = ""): ConformError {
  if (how.startsWith("could not be started")) return new NotInstalled(`${binary} ${how}. ${HOW_TO_INSTALL}`);
  if (NO_SUCH_COMMAND.test(lastError))
    return new NotInstalled(`${binary} has no "launch render" command. ${HOW_TO_INSTALL}`);
  return new ConformError(`${binary} launch render ${how}${lastError && `: ${clip(lastError, 400)}`}`);
}

export async function startRenderServer(
  binary: string,
  { model, args }: RenderPlan,
  scratch: { folder: string; env: NodeJS.ProcessEnv },
  signal: AbortSignal,
): Promise<ServerProcess> {
  const folder = explaining("cannot write a model folder", () => {
    const made = mkdtempSync(join(scratch.folder, "model-"));
    for (const [name, text] of model.files()) writeFileSync(join(made, name), text);
    return made;
  });
  const command = [binary, "launch", "render", folder, ...FIXED_ARGS, ...args];
  const server = await startOnFreePort(command, { ...scratch.env, ...RENDER_VARIABLES });
  // It keeps nothing, and is slow to end by itself.
  server.stopSignal = "SIGKILL";
  let lastError: string | undefined;
  server.log.on("line", (line) => {
    lastError = PYTHON_ERROR.exec(line)?.[0] ?? lastError;
  });
  const startedAt = performance.now();
  await server.ready(START_TIMEOUT_MS, signal).catch(async () => {
    const isLate = performance.now() - startedAt >= START_TIMEOUT_MS;
    throw explainFailedStart(binary, isLate ? "did not become ready" : await server.exited, lastError);
  });
  if (await derendersStreams(new VllmClient(server.url, { timeoutMs: START_TIMEOUT_MS, signal })))
    return server;
  await server.stop();
  throw new NotInstalled(`${binary} is too old to derender a stream. ${HOW_TO_INSTALL}`);
}
