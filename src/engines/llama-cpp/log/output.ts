// The raw output of a task in the log, with the tokens that the log does not spell.

import type { RawOutput } from "../../../core/exchange.js";
import { untilStopString } from "../../../core/request.js";
import type { JsonObject } from "../../../util/json.js";
import { chosenTokens, joinPieces, type LoggedToken, outputTokens, type Task } from "./reader.js";

export type Detokenize = (tokens: number[]) => Promise<string | undefined>;

/** A server that has since been given another model spells the same ids as other text. */
function agrees(text: string, tokens: LoggedToken[]): boolean {
  let offset = 0;
  return tokens.every(({ piece }) => {
    if (!/^[ -~]+$/.test(piece)) return true;
    const found = text.indexOf(piece, offset);
    offset = found + piece.length;
    return found >= 0;
  });
}

/** The server cuts its output at a stop string, but has logged the string's tokens by then. */
export function endedOutput(
  generated: string,
  request: JsonObject,
  endedByEos: boolean,
): Pick<RawOutput, "text" | "stop" | "eos"> {
  const { text, stopString } = untilStopString(generated, request);
  return { text, stop: stopString, eos: endedByEos || undefined };
}

/** The raw output, or why it is not known. */
export async function loggedOutput(
  task: Task,
  request: JsonObject,
  detokenize: Detokenize,
): Promise<RawOutput | string> {
  const tokens = outputTokens(task);
  const unfinished = !task.endedByEos && (!task.finished || task.error !== undefined);
  const logged = {
    source: "log",
    tokens: chosenTokens(task).map(({ id }) => id),
    ...(unfinished && { unfinished }),
  };
  if (tokens.every(({ piece }) => piece))
    return { ...endedOutput(joinPieces(tokens), request, task.endedByEos), ...logged };

  const text = await detokenize(tokens.map(({ id }) => id));
  // A special token that the server does not preserve is logged as an empty piece.
  const dropped = task.tokens.slice(0, tokens.length).filter(({ piece, garbled }) => !piece && !garbled);
  const vanished = await Promise.all([...new Set(dropped.map(({ id }) => id))].map((id) => detokenize([id])));
  if (text === undefined || !agrees(text, tokens) || vanished.includes(undefined))
    return "the log does not spell all of its tokens, and the server could not be asked for them";
  return {
    ...endedOutput(text, request, task.endedByEos),
    ...logged,
    vanished: dropped.length > 0 ? vanished.map(String) : undefined,
  };
}
