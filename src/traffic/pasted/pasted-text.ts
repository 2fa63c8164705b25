// Turns what people paste into a bug report into exchanges.
import { DIALECTS } from "../../apis/dialects.js";
import type { Client } from "../../core/clients.js";
import { type Gap, HOW_TO_GET_EVIDENCE } from "../../core/rebuilt.js";
import { type Reply, toMessage } from "../../core/reply.js";
import type { Api } from "../../core/request.js";
import { unwrapError } from "../../engines/wrapped-errors.js";
import { ConformError } from "../../util/errors.js";
import type { JsonObject } from "../../util/json.js";
import type { Imported } from "../importers/imported.js";
import {
  type Answer,
  answerWith,
  defineOpenTool,
  failWith,
  rebuildExchange,
  type ToldError,
} from "../rebuilding.js";
import { findNamedTools, findWrappedName, findWrittenCalls, splitIntoSpeeches } from "./answers.js";
import { readErrorLine } from "./error-lines.js";
import { type Piece, splitIntoPieces } from "./pieces.js";
import { tidy } from "./tidying.js";

type Request = Extract<Piece, { kind: "request" }>;

const UNKNOWN_QUESTION = { role: "user", content: "(not in the pasted text)" };
/** An answer needs only the turns that may have taught the model its markup. */
const MAX_TURNS = 20;

/** A tag, a marker in brackets, a call in Python or JSON, or one fragment over and over. */
const MAY_SHOW_FAULT = /<[^\s\d]|\[(?:\/?[A-Z_]{4,}\]|\w+\()|\{\s*"|(.{1,20}?)\1{20}/s;

/** Marks that only one agent puts on the screen. */
const AGENT_SIGNS: [Client, RegExp][] = [
  ["claude-code", /⎿|^⏺ /m],
  ["qwen-code", /✕ \[API Error/],
  ["codex", /^■ |\bcodex_core::|^OpenAI Codex v/m],
  ["hermes", /^\$ hermes\b/m],
];

class ExchangeList {
  readonly exchanges: Imported[] = [];
  #request: Request | undefined;
  #turns: JsonObject[] = [];
  readonly #errors = new Set<string>();

  constructor(readonly client: Client | undefined) {}

  add(piece: Piece, readsAnswers: boolean): void {
    if (piece.kind === "request") this.#request = piece;
    else if (piece.kind === "reply") this.#addExchange(piece.api, piece.answer, this.#takeRequest());
    else if (piece.kind === "error") this.#addError(piece.error);
    else this.#addProse(piece.text, readsAnswers);
  }

  /** A pasted request belongs to the next reply or error. */
  #takeRequest(): Request | undefined {
    const request = this.#request;
    this.#request = undefined;
    return request;
  }

  #addError(error: ToldError): void {
    // A log, a traceback and an agent's retries all repeat an error, some of them with more around it.
    const { message } = unwrapError(error.message);
    if ([...this.#errors].some((known) => known.includes(message) || message.includes(known))) return;
    this.#errors.add(message);
    const pasted = this.#takeRequest();
    this.#addExchange(pasted?.api ?? "chat", failWith(error), pasted);
  }

  #addProse(text: string, readsAnswers: boolean): void {
    const errors: ToldError[] = [];
    const others = joinWrappedErrors(text)
      .split("\n")
      .filter((line) => {
        const error = readErrorLine(line);
        if (error) errors.push(error);
        return !error;
      });
    for (const { role, text: content } of splitIntoSpeeches(others.join("\n")))
      if (role === "user") this.#turns.push({ role, content });
      else if (readsAnswers && MAY_SHOW_FAULT.test(content)) this.#addAnswer(content);
    for (const error of errors) this.#addError(error);
  }

  #addAnswer(content: string): void {
    // The name of such a call is the fault, whatever the server then made of it.
    const calls = findWrittenCalls(content).filter(findWrappedName).slice(0, 1);
    const reply: Reply = {
      content: calls.length > 0 ? "" : content,
      reasoning: "",
      calls,
      finishReason: calls.length > 0 ? "tool_calls" : "stop",
    };
    this.#addExchange("chat", answerWith("chat", reply, {}));
    this.#turns = [...this.#turns, { ...toMessage(reply) }].slice(-MAX_TURNS);
  }

  #addExchange(api: Api, answer: Answer, pasted?: Request): void {
    const isOwn = pasted?.isWhole && (pasted.api ?? api) === api;
    const { request, lacks } = isOwn ? { request: pasted.request, lacks: [] } : this.#standIn(api, answer);
    const command = ["conform doctor", ...(this.client ? ["--client", this.client] : [])].join(" ");
    const note = `Read from a pasted text. To have cures tried, start your server and run: ${command}`;
    this.exchanges.push(
      rebuildExchange(api, request, answer, { from: "pasted-text", client: this.client, lacks, note }),
    );
  }

  /** A request that declares the tools which the reply calls, or tries to. */
  #standIn(api: Api, answer: Answer): { request: JsonObject; lacks: Gap[] } {
    const bare = rebuildExchange(api, {}, answer, { from: "pasted-text", lacks: [], note: "" });
    const { reply } = DIALECTS[api].decodeReply(bare, {}).attempt;
    const { content = "", reasoning = "", calls = [] } = reply ?? {};
    const tools = findNamedTools(`${reasoning}\n${content}`);
    for (const call of calls) {
      // A marker that is stuck to a name is no part of it.
      const name = findWrappedName(call) ?? /[\w.-]+(?![^<]*>)/.exec(call.name)?.[0];
      if (name) tools.set(name, []);
    }
    const turns = this.#turns.at(-1)?.role === "user" ? this.#turns : [...this.#turns, UNKNOWN_QUESTION];
    const request = {
      [DIALECTS[api].edits.turnsField]: turns,
      ...(tools.size > 0 && { tools: [...tools].map(([name, keys]) => defineOpenTool(api, name, keys)) }),
    };
    const lacks: Gap[] = ["request", "conversation", "schemas"];
    return { request, lacks: calls.some(findWrappedName) ? lacks : [...lacks, "tools"] };
  }
}

/** A terminal wraps an agent's error into indented lines, and a Jinja trace says what went wrong on its last line. */
const joinWrappedErrors = (text: string): string =>
  text
    .replace(/API Error.*(?:\n {4,}\S.*)+/g, (lines) => lines.replace(/\n +/g, " "))
    .replace(/API Request Failed\s+/g, "API Error: ")
    .replace(/^.*While executing .*\n(?:.*\n){0,4}?(?=Error: )/gm, "Error: Jinja: ");

export function readPastedText(pasted: string, name: string): Imported[] {
  const list = new ExchangeList(AGENT_SIGNS.find(([, sign]) => sign.test(pasted))?.[0]);
  const pieces = [...splitIntoPieces(tidy(pasted))];
  // Beside a reply as the server sent it, markup in the prose is more likely the raw output or a comment.
  const readsAnswers = !pieces.some(({ kind }) => kind === "reply");
  for (const piece of pieces) list.add(piece, readsAnswers);
  if (list.exchanges.length > 0) return list.exchanges;
  throw new ConformError(
    `${name} is no case, recording or agent's log, and its text shows no server's error, no reply and no call markup. That clears neither your agent nor your server.\n${HOW_TO_GET_EVIDENCE}`,
  );
}
