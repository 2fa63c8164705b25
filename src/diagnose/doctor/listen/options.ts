import { callback, reworded, toggle } from "../../../core/option-kinds.js";
import { portOption } from "../../../core/options.js";
import { RECORDER_PORT } from "../../../util/serving.js";

export const LISTEN_OPTIONS = {
  listen: toggle("Print an address, wait for any agent's first requests there, and check that agent"),
  port: reworded(portOption, `The port for --listen. 0 takes any. Default: ${RECORDER_PORT}`),
  onListening: callback<[address: string]>("Gets the address at which the agent is awaited"),
};
