// A `llama-server --verbose` log alone, which is what bug reports carry.

import { createReadStream } from "node:fs";
import { DIALECTS } from "../../../apis/dialects.js";
import type { SideEvidence, WireExchange } from "../../../core/exchange.js";
import { readHistory } from "../../../core/history.js";
import { parseWithinLimit } from "../../../core/nesting.js";
import { describeUnread } from "../../../core/unread-routes.js";
import { asNumber, asObject, type JsonObject } from "../../../util/json.js";
import { alphanumeric, plural } from "../../../util/text.js";
import type { Transfer } from "../../../util/wire.js";
import { toChat } from "../chat-conversion.js";
import { findTask } from "../evidence/match.js";
import { readVerbose } from "../evidence/verbose-field.js";
import { llamaCppTraits } from "../traits.js";
import { endedOutput } from "./output.js";
import { chosenTokens, joinPieces, LogReader, outputTokens, type Task } from "./reader.js";
import { type Batch, type LoggedReply, type LoggedRequest, LogTraffic } from "./traffic.js";

const LIMITS = "a log shows no headers, timing, template or flags, nor who ended an unfinished stream";

const RECORD_INSTEAD = "Record the traffic with: conform record -- llama-server ARGS";
const NO_REQUESTS = `shows tokens but no requests, which newer builds of llama-server do not log. ${RECORD_INSTEAD}`;

const parseBody = ({ body }: { body: string }): JsonObject => asObject(parseWithinLimit(body));

const STREAM_END =
  /"finish_reason":"|^(?:data: \{"error|error: |event: (?:error|message_stop|response\.(?:completed|incomplete|failed))$)/m;

const convertToChat = (request: LoggedRequest): JsonObject => toChat(request.api, parseBody(request));

function buildTransfer(reply: LoggedReply): Transfer {
  const finished = !reply.streamed || STREAM_END.test(reply.body);
  // `[DONE]` names no stream, so the log cannot show that one lacked it.
  const done = reply.api === "chat" && reply.streamed && finished ? "data: [DONE]\n\n" : "";
  const body = Buffer.from(reply.body + done);
  const status = reply.streamed ? 200 : asNumber(asObject(parseBody(reply).error).code ?? 200);
  const headers = { "content-type": reply.streamed ? "text/event-stream" : "application/json" };
  return {
    response: { status, headers, body, chunks: [[0, body.length]] },
    ending: finished ? "complete" : "interrupted",
  };
}

/** The one request of the batch that can have drawn this reply. */
function requestFor(prompt: string | undefined, { requests, replies }: Batch): LoggedRequest | undefined {
  if (requests.length === 1 && replies.length === 1) return requests[0];
  if (prompt === undefined && requests.length !== replies.length) return undefined;
  const normalizedPrompt = alphanumeric(prompt ?? "");
  const lastText = (request: LoggedRequest): string =>
    alphanumeric(readHistory(convertToChat(request)).at(-1)?.text ?? "");
  const fitting = requests.filter(
    (request) => prompt === undefined || normalizedPrompt.includes(lastText(request)),
  );
  // Where one request's last words are part of another's, the longer fits better.
  const best = fitting.filter(
    (request) =>
      prompt === undefined ||
      !fitting.some(
        (other) => lastText(other) !== lastText(request) && lastText(other).includes(lastText(request)),
      ),
  );
  return new Set(best.map(({ body }) => body)).size === 1 ? best[0] : undefined;
}

function readEvidence(task: Task | string, request: JsonObject): SideEvidence {
  if (typeof task === "string") return { rawMissing: task };
  const tokens = outputTokens(task);
  const { grammarError } = task;
  if (tokens.some(({ piece }) => !piece))
    return {
      grammarError,
      rawMissing: "the log leaves a special token unspelt, and only the server could spell it",
    };
  return {
    grammarError,
    raw: {
      ...endedOutput(joinPieces(tokens), request, task.endedByEos),
      source: "log",
      tokens: chosenTokens(task).map(({ id }) => id),
    },
  };
}

export async function* readServerLog(
  file: string,
  warn: (message: string) => void,
  onDamage = warn,
): AsyncGenerator<WireExchange & SideEvidence> {
  const log = new LogReader();
  const traffic = new LogTraffic(log);
  const tasks: Task[] = [];
  log.on("start", (task) => tasks.push(task));
  for await (const chunk of createReadStream(file)) log.write(chunk);
  log.write(Buffer.from("\n"));

  if (!log.showsRequests && tasks.some(({ decoded }) => decoded > 0)) {
    warn(`${file} ${NO_REQUESTS}`);
    return;
  }
  const batches = traffic.batches();
  let joined = 0;
  for (const batch of batches)
    for (const reply of batch.replies) {
      if (reply.mixed) continue;
      const transfer = buildTransfer(reply);
      const { attempt, envelope } = DIALECTS[reply.api].decodeReply(transfer, {});
      const request = requestFor(readVerbose(envelope, reply.streamed).prompt, batch);
      if (!request) continue;
      joined++;
      const evidence = readEvidence(findTask(tasks, attempt, envelope), convertToChat(request));
      yield {
        engine: llamaCppTraits.id,
        startedAt: "",
        method: "POST",
        path: request.path,
        request: { headers: {}, body: Buffer.from(request.body) },
        ...transfer,
        ...evidence,
      };
    }

  const logged = batches.reduce(
    (sum, { requests, replies }) => sum + Math.max(requests.length, replies.length),
    0,
  );
  const unfinished = tasks.filter(({ finished }) => !finished).length;
  if (logged === 0)
    warn(
      `${file} shows no request for a reply. Only older builds log them, and only with --verbose. ${RECORD_INSTEAD}`,
    );
  else warn(`${file}: ${LIMITS}`);
  if (joined < logged)
    warn(
      `${file}: skipped ${plural(logged - joined, "exchange")} that it has only half of, or that it cannot tell apart`,
    );
  if (traffic.unreadRoutes.length > 0) warn(describeUnread(file, traffic.unreadRoutes));
  if (unfinished > 0) onDamage(`${file} is cut off inside ${plural(unfinished, "generation")}`);
  if (traffic.strayErrors > 0)
    warn(`${file}: ${plural(traffic.strayErrors, "stream error")} could not be given to a stream`);
}
