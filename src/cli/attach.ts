import { createReadStream } from "node:fs";
import { file, list, named, positional, required, text } from "../core/option-kinds.js";
import { EXIT, serverKey } from "../core/options.js";
import { attachLog } from "../recorder/attach.js";
import { findInputs } from "../traffic/input-files.js";
import { isRecordingFile } from "../traffic/recording/file.js";
import { ConformError } from "../util/errors.js";
import { HttpClient, keyHeaders, serverUrl } from "../util/http.js";
import { STANDARD_INPUT } from "../util/log-sources.js";
import { plural } from "../util/text.js";
import { defineCommand } from "./command.js";
import { print, warn } from "./output.js";

export const attachCommand = defineCommand({
  usage: "attach <recordings..>",
  describe: "Add raw output to a recording, from the server's log",
  options: {
    recordings: required(positional(list(text("Files or folders")))),
    serverLog: required(file("The server's -lv 5 log, or - for standard input")),
    upstream: named(
      "a URL",
      "The server, if it still has that model. It detokenizes the tokens that the log does not show",
    ),
  },
  examples: [
    ["$0 attach recordings --server-log server.log"],
    ["docker logs llama 2>&1 | $0 attach recordings --server-log -"],
  ],
  async run({ recordings, serverLog, upstream }) {
    const files = findInputs(recordings).recordings.filter(isRecordingFile);
    if (files.length === 0) throw new ConformError(`no recording was found in ${recordings.join(", ")}`);
    const options = { headers: keyHeaders(serverKey()), timeoutMs: 30_000 };
    const client = upstream === undefined ? undefined : new HttpClient(serverUrl(upstream), options);
    await client?.reach();
    const { attached, missed } = await attachLog(files, {
      name: serverLog,
      open: () => (serverLog === STANDARD_INPUT ? process.stdin : createReadStream(serverLog)),
      client,
      warn,
    });
    for (const [cause, count] of missed) warn(`no raw output for ${plural(count, "exchange")}: ${cause}`);
    if (attached === 0 && missed.size > 0) throw new ConformError("nothing could be attached");
    print(
      attached > 0 ? `Attached raw output to ${plural(attached, "exchange")}.` : "No raw output was missing.",
    );
    return EXIT.conforms;
  },
});
