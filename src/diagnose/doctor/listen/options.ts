import { callback, reworded, toggle } from "../../../core/option-kinds.js";
import { portOption } from "../../../core/options.js";
import { ConformError } from "../../../util/errors.js";
import { RECORDER_PORT } from "../../../util/serving.js";

export const LISTEN_OPTIONS = {
  listen: toggle("Print an address, wait for any agent's first requests there, and check that agent"),
  port: reworded(portOption, `The port for --listen. 0 takes any. Default: ${RECORDER_PORT}`),
  onListening: callback<[address: string]>("Gets the address at which the agent is awaited"),
};

/** It is easily taken for the server's port, and another server would then be checked. */
export function refuseStrayPort({ listen, port }: { listen?: boolean; port?: number }): void {
  if (port !== undefined && !listen)
    throw new ConformError(
      `--port is for --listen. To check the server on that port, run: conform doctor http://127.0.0.1:${port}`,
    );
}
