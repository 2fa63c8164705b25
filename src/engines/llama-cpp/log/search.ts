// Finds the raw output of recorded exchanges in a log that is read afterwards.

import { decodeRequest } from "../../../apis/body.js";
import type { Decoded } from "../../../apis/decoder.js";
import { dialectOfExchange } from "../../../apis/dialects.js";
import { asString, type JsonObject } from "../../../util/json.js";
import type { LogSearch, RecordedExchange } from "../../engine.js";
import { toChat } from "../chat-conversion.js";
import { unsearchable } from "../evidence/collector.js";
import { failedTasksFor } from "../evidence/failed-tasks.js";
import { claim, findTask, NOT_IN_LOG } from "../evidence/match.js";
import { SideCalls } from "../evidence/side-calls.js";
import { loggedOutput } from "./output.js";
import { LogReader, type Task } from "./reader.js";
import { UnnamedReplies } from "./unnamed-replies.js";

/** A reply's task is among this many that began before the line that first names the reply. */
const NEARBY_TASKS = 64;

interface Lacking extends Decoded {
  file: string;
  number: number;
  /** The members of the request that matter here. */
  request: JsonObject;
}

/** By the text with which the log names them: a completion's id, or the body of an error, which has none. */
async function indexByName(
  exchanges: AsyncIterable<RecordedExchange>,
  miss: (cause: string) => void,
): Promise<Map<string, Lacking[]>> {
  const byName = new Map<string, Lacking[]>();
  for await (const { file, exchange } of exchanges) {
    const dialect = dialectOfExchange(exchange);
    const request = toChat(dialect.api, decodeRequest(exchange.request) ?? {});
    const { attempt, envelope } = dialect.decodeReply(exchange, request);
    const name = asString(envelope.id) || Buffer.from(exchange.response?.body ?? []).toString("latin1");
    const cause = unsearchable({ attempt, envelope }, request) ?? (name ? undefined : NOT_IN_LOG);
    if (cause) {
      miss(cause);
      continue;
    }
    const lacking = {
      file,
      number: exchange.number,
      request: { model: request.model, stop: request.stop },
      attempt: {
        ...attempt,
        steps: undefined,
        promptTokens: attempt.promptTokens ?? exchange.promptTokens,
      },
      envelope: { ...envelope, __verbose: undefined },
    };
    byName.set(name, [...(byName.get(name) ?? []), lacking]);
  }
  return byName;
}

const hasEnded = ({ finished, predictedMs }: Task): boolean => finished && predictedMs !== undefined;

/** The task of a reply that the log names, among those that began before that. */
function taskAmong(tasks: Task[], { attempt, envelope }: Decoded): Task | string {
  const [failed, ...others] = failedTasksFor(attempt, tasks);
  // A stream's task has begun by the time the log names it, so it is the latest or runs beside that.
  if (failed && others.length === 0 && failed === tasks.at(-1)) return claim(failed, attempt);
  return findTask(tasks, attempt, envelope, tasks.every(hasEnded));
}

/** Reads the log once, and holds only the latest tasks and those that may be a reply's. */
export async function findOutputs(
  exchanges: AsyncIterable<RecordedExchange>,
  { open, client, onFound, onMissed: miss }: LogSearch,
): Promise<void> {
  const unnamed = await indexByName(exchanges, miss);
  const { signal } = new AbortController();
  const calls = client && new SideCalls({ url: client.url, signal }, "single", () => {});

  const attach = async ({ file, number, request }: Lacking, task: Task | string): Promise<void> => {
    if (typeof task === "string") return miss(task);
    const caller = { model: asString(request.model), keys: client?.options.headers ?? {} };
    const raw = await loggedOutput(task, request, async (tokens) =>
      calls?.whileLoaded(caller, ({ client }) => client.detokenize(tokens, caller.model || undefined)),
    );
    if (typeof raw === "string") return miss(client ? raw : `${raw}. Add --upstream URL`);
    onFound(file, number, { raw, grammarError: task.grammarError });
  };

  const whole = new UnnamedReplies(
    [...unnamed.values()].flat().filter(({ attempt }) => attempt.mode === "whole"),
  );
  const recent: Task[] = [];
  let started = 0;
  let named: { lacking: Lacking; tasks: Task[]; started: number }[] = [];
  const onName = (text: string): void => {
    const lacking = unnamed.get(text)?.shift();
    if (lacking) named.push({ lacking, tasks: [...recent], started });
  };
  const log = new LogReader({ blankGarbled: true });
  log
    .on("completion", onName)
    .on("line", (line) => onName(/ response: (\{"error".*?)\r?$/.exec(line)?.[1] ?? ""));
  log.on("start", (task) => {
    recent.push(task);
    for (const old of recent.splice(0, recent.length - NEARBY_TASKS)) whole.add(old);
    started++;
  });
  for await (const chunk of open()) {
    log.write(chunk);
    // Some builds log a task's timings after its end. A task whose server died never ends.
    const due = named.filter(
      (entry) =>
        started > entry.started + 4 * NEARBY_TASKS ||
        (started > entry.started && entry.tasks.every(hasEnded)),
    );
    named = named.filter((entry) => !due.includes(entry));
    for (const { lacking, tasks } of due) await attach(lacking, taskAmong(tasks, lacking));
  }
  log.write(Buffer.from("\n"));
  for (const { lacking, tasks } of named) await attach(lacking, taskAmong(tasks, lacking));
  for (const task of recent) whole.add(task);
  for (const lacking of [...unnamed.values()].flat())
    await attach(
      lacking,
      log.showsRequests || lacking.attempt.mode !== "whole" ? NOT_IN_LOG : whole.find(lacking),
    );
}
