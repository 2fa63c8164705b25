import { ServerProcess } from "../../server-process.js";
import { LogReader } from "../log/reader.js";

/** llama-server writes its log on a thread that it does not wait for when it exits. */
const LOG_LOST =
  "Its log names no cause. On a busy machine, llama-server can exit before its log is written, so try again.";

/** Marks each record with its level, which tells warnings from the rest. */
export const LOG_LEVEL_ARGS = ["--log-prefix", "--log-timestamps"];
/** Logs every token. Unlike `--verbose`, it leaves replies as they are. Build 9222's help says 4, wrongly. */
export const TOKEN_LOG_ARGS = ["-lv", "5", ...LOG_LEVEL_ARGS];

/** A llama-server that we started. */
export class LlamaProcess extends ServerProcess {
  declare readonly log: LogReader;
  protected override silentEnd = LOG_LOST;

  constructor(command: readonly string[], url: URL, env?: NodeJS.ProcessEnv) {
    super(command, url, env, new LogReader());
  }
}
