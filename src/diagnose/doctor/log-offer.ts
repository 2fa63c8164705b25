// A log holds the user's conversation, so it is read only with a yes.
import { PROFILES } from "../../cases/profiles/cases.js";
import { findNewestLog } from "../../traffic/agent-logs/newest-log.js";
import { findOnPath } from "../../util/processes/local-process.js";
import type { DoctorOptions } from "./options.js";
import { conformCommand } from "./own-program.js";
import { namesServer } from "./user-set-up.js";

const OPENCODE_OFFER =
  "To have a session of opencode read too, find it with opencode session list, and run: opencode export SESSION > session.json";

/** For a doctor that was given nothing to check. Gives the log that the user wants read. */
export async function offerNewestLog(options: DoctorOptions): Promise<string[]> {
  const { paths = [], client = [], listen, confirm, onProgress } = options;
  if (paths.length + client.length > 0 || listen || namesServer(options)) return [];
  const log = findNewestLog(process.cwd());
  if (!log) {
    if (findOnPath("opencode"))
      onProgress?.(`${OPENCODE_OFFER} && ${conformCommand("doctor", "session.json")}`);
    return [];
  }
  const found = `${PROFILES[log.client].title} has a log for this folder, of ${log.changedAt.toLocaleString("sv").slice(0, 16)}.`;
  if (confirm) return (await confirm(`${found} Read it for faults?`)) ? [log.file] : [];
  onProgress?.(`${found} To have it read for faults: ${conformCommand("doctor", log.file)}`);
  return [];
}
