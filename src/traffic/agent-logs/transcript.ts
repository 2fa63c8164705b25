// Turns what an agent logged into exchanges. A log holds each turn once, and a request holds all the turns before it.
import { DIALECTS, requestIn } from "../../apis/dialects.js";
import type { RepairedReply } from "../../apis/reply-shape.js";
import type { Gap } from "../../core/rebuilt.js";
import { type ToolCall, toMessage } from "../../core/reply.js";
import { type Api, declaredTools } from "../../core/request.js";
import { asArray, type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import { clip } from "../../util/text.js";
import type { Imported } from "../importers/imported.js";
import { readAgentError } from "../pasted/error-lines.js";
import { type Answer, answerWith, defineOpenTool, failWith, rebuildExchange } from "../rebuilding.js";
import type { LogFormat } from "./log-format.js";

/** Beyond the opening, a request keeps this much of the newest turns, so that memory and time stay in proportion. */
const MAX_HISTORY_CHARACTERS = 128_000;

export interface LoggedReply extends RepairedReply {
  /** The reply as later requests send it back, where the API is not chat. */
  turns?: Json[];
  time?: string;
  /** The log lacks some of it. */
  isPartial?: boolean;
}

/** A reply, and what follows it before the next. */
interface Round {
  turns: Json[];
  characters: number;
}

/** A reply waits for the agent's answers to its calls, which show whether the agent took them. */
interface Waiting {
  logged: LoggedReply;
  request: JsonObject;
  unknownTools: Set<string>;
  brokeSchema: boolean;
}

export class Transcript {
  /** All that the log has shown of a request but its turns. */
  readonly fields: JsonObject = {};
  /** For an agent on the chat API, whose system prompt is a turn. */
  systemPrompt = "";
  #opening: Json[] = [];
  #rounds: Round[] = [];
  #characters = 0;
  #hasDroppedTurns = false;
  #waiting: Waiting | undefined;
  /** Agents try a refused request again and again. */
  #lastError: string | undefined;
  readonly #finished: Imported[] = [];
  usesProfileTools = false;

  constructor(readonly format: LogFormat) {}

  get #api(): Api {
    return this.format.profile.api;
  }

  addTurn(turn: Json): void {
    const round = this.#rounds.at(-1);
    (round?.turns ?? this.#opening).push(turn);
    if (!round) return;
    const { length } = stringifyJson(turn);
    round.characters += length;
    this.#characters += length;
    while (this.#characters > MAX_HISTORY_CHARACTERS && this.#rounds.length > 1) {
      this.#characters -= this.#rounds.shift()?.characters ?? 0;
      this.#hasDroppedTurns = true;
    }
  }

  /** The agent has replaced its history, as by a summary. */
  restart(turns: Json[] = []): void {
    [this.#opening, this.#rounds, this.#characters, this.#hasDroppedTurns] = [turns, [], 0, false];
  }

  addReply(logged: LoggedReply): void {
    this.end();
    this.#lastError = undefined;
    this.#waiting = { logged, request: this.#writeRequest(), unknownTools: new Set(), brokeSchema: false };
    this.#rounds.push({ turns: [], characters: 0 });
    for (const turn of logged.turns ?? [{ ...toMessage(logged) }]) this.addTurn(turn);
  }

  /** The reader adds the result's turn itself. */
  noteResult(callId: string, text: string): void {
    const waiting = this.#waiting;
    const call = waiting?.logged.calls.find(({ id }) => id === callId);
    if (!waiting || !call) return;
    const { rejections } = this.format;
    if (rejections.name.test(text)) waiting.unknownTools.add(call.name);
    waiting.brokeSchema ||= rejections.arguments.test(text);
  }

  /** `text` is the error as the agent words it. */
  addError(text: string, status?: number, time?: string): void {
    this.end();
    const error = readAgentError(text, status);
    const said = error?.message ?? text;
    if (said === this.#lastError) return;
    this.#lastError = said;
    const noAnswer = `${this.format.profile.title} got no reply: ${clip(text.trim(), 300)}`;
    const answer = error ? failWith(error) : { lacks: [], noAnswer };
    this.#finish(this.#writeRequest(), answer, time);
    this.#rounds.push({ turns: [], characters: 0 });
  }

  end(): void {
    if (!this.#waiting) return;
    const { logged, request, unknownTools, brokeSchema } = this.#waiting;
    this.#waiting = undefined;
    const taken = logged.calls.filter(({ name }) => !unknownTools.has(name));
    const answer = answerWith(this.#api, logged, request);
    const lacks: Gap[] = [...answer.lacks];
    // An agent may log arguments as it has completed them, and its schemas change from release to release.
    if (!brokeSchema) lacks.push("schemas");
    if (logged.isPartial) lacks.push("whole-reply");
    this.#finish(this.#declaring(taken, request), { ...answer, lacks }, logged.time);
  }

  take(): Imported[] {
    return this.#finished.splice(0);
  }

  #writeRequest(): JsonObject {
    const { fields } = this;
    const { profile } = this.format;
    this.usesProfileTools ||= fields.tools === undefined;
    const system = this.systemPrompt ? [{ role: "system", content: this.systemPrompt }] : [];
    const turns = [...system, ...this.#opening, ...this.#rounds.flatMap((round) => round.turns)];
    return {
      ...fields,
      [DIALECTS[this.#api].edits.turnsField]: turns,
      tools: fields.tools ?? profile.fields.tools,
    };
  }

  /** A tool that the agent ran was declared, though neither the log nor the profile lists it, as with MCP's tools. */
  #declaring(calls: ToolCall[], request: JsonObject): JsonObject {
    const known = declaredTools(requestIn(this.#api, { tools: request.tools }).request).map(
      ({ name }) => name,
    );
    const others = [...new Set(calls.map(({ name }) => name))].filter(
      (name) => name && !known.includes(name),
    );
    return {
      ...request,
      tools: [...asArray(request.tools), ...others.map((name) => defineOpenTool(this.#api, name))],
    };
  }

  #finish(request: JsonObject, answer: Answer, time?: string): void {
    const { client, title } = this.format.profile;
    const tools = this.fields.tools === undefined ? ", with the tools of its profile" : "";
    const turns = this.#hasDroppedTurns ? " and only the newest turns" : "";
    const note = `Rebuilt from ${title}'s log${tools}${turns}. A log has no raw output.`;
    const source = { from: "agent-log" as const, client, note, lacks: ["request" as const] };
    this.#finished.push({ ...rebuildExchange(this.#api, request, answer, source), startedAt: time ?? "" });
  }
}
