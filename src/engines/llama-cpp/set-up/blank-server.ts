// The user's binary on a model without weights, which can be asked what the real one would be given.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../../puppet/temporary-folder.js";
import { explaining } from "../../../util/errors.js";
import { freePort } from "../../server-process.js";
import type { Binary } from "../puppet/binary.js";
import { LlamaClient } from "../server/client.js";
import { withoutUserSettings } from "../server/environment.js";
import { LlamaProcess } from "../server/process.js";

const TIMEOUT_MS = 60_000;

export interface BlankServer {
  client: LlamaClient;
  stop(): Promise<void>;
}

export async function startBlankServer(
  binary: Binary,
  gguf: Buffer,
  args: readonly string[],
): Promise<BlankServer> {
  const port = await freePort();
  const folder = makeTemporaryFolder("conform-puppet-");
  const model = join(folder, "blank.gguf");
  explaining(`cannot write ${model}`, () => writeFileSync(model, gguf));
  const serverProcess = new LlamaProcess(
    [
      ...binary.command(port, folder),
      "-m",
      model,
      "--port",
      String(port),
      "-t",
      "1",
      ...binary.tuning,
      ...args,
    ],
    new URL(`http://127.0.0.1:${port}`),
    withoutUserSettings(folder),
  );
  async function stop(): Promise<void> {
    await serverProcess.stop(binary.stopSignal);
    removeTemporaryFolder(folder);
  }
  await serverProcess.ready(TIMEOUT_MS).catch(async (error) => {
    await stop();
    throw error;
  });
  return { client: new LlamaClient(serverProcess.url, { timeoutMs: TIMEOUT_MS }), stop };
}
