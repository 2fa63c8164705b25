import { fileURLToPath } from "node:url";
import { assembleDeltas } from "../../apis/chat/reply.js";
import type { Attempt, Observation } from "../../core/observation.js";
import type { Subject } from "../../core/subject.js";
import { genericTraits } from "../../engines/generic.js";
import type { Plugin } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { readOutput } from "../../formats/subject-reading.js";
import { ConformError } from "../../util/errors.js";
import { asArray, asString, isObject, type JsonObject } from "../../util/json.js";
import { splitIntoChunks } from "../../util/text.js";
import { type ParserCommand, ParserProcess } from "../plugins/parser-process.js";
import type { ParseRequest } from "../plugins/protocol.js";
import type { Target } from "../target.js";
import { CHUNK_CHARACTERS, loadScript } from "./scripted.js";

const HOST = fileURLToPath(new URL("../../../dist/replay/plugins/host.js", import.meta.url));
const DEFAULT_TIMEOUT_MS = 30_000;
const STOP_GRACE_MS = 1000;

export interface PluginOptions {
  label: string;
  formats: Registry;
  templatesDir?: string;
  timeoutMs?: number;
}

function attemptOf(answer: JsonObject | string, { output: raw, stream, cut_off }: ParseRequest): Attempt {
  const mode = stream ? "chunked" : "whole";
  const failed = (message: string): Attempt => ({
    mode,
    raw,
    reply: null,
    failure: { kind: "parser", message },
  });
  if (typeof answer === "string") return failed(`it ${answer}`);
  if (answer.error) return failed(asString(answer.error) || "it gave an error");
  if (!isObject(answer.message) && !Array.isArray(answer.deltas))
    return failed("its answer has neither message nor deltas");
  const reply = assembleDeltas(answer.message, asArray(answer.deltas));
  // A parser sees only text. Why the output ended is for whoever drives it to say.
  reply.finishReason = cut_off ? "length" : reply.calls.length > 0 ? "tool_calls" : "stop";
  return { mode, raw, reply };
}

/** Someone else's parser, in a process that is started again after a crash or a hang. */
export class CommandTarget implements Target {
  readonly label: string;
  #process: ParserProcess | undefined;
  #nextId = 1;
  #knownToStart = false;
  #cannotStart: ConformError | undefined;

  constructor(
    readonly command: ParserCommand,
    readonly options: PluginOptions,
  ) {
    this.label = options.label;
  }

  async observe(subject: Subject): Promise<Observation> {
    const script = loadScript(subject, this.options.formats, this.options.templatesDir);
    if ("skipped" in script) return script;
    const { raw, stopString, format, thinkingOpen, template } = script;
    const attempts: Attempt[] = [];
    for (const stream of [false, true]) {
      const request: ParseRequest = {
        id: this.#nextId++,
        format: format.id,
        output: raw,
        chunks: stream ? splitIntoChunks(raw, CHUNK_CHARACTERS) : [raw],
        stream,
        tools: asArray(subject.request.tools),
        thinking_open: thinkingOpen,
        cut_off: subject.cutOff,
      };
      const answer = await this.#ask(request);
      if (isObject(answer) && answer.skip) {
        if (stream) break;
        return { skipped: asString(answer.skip) || "The parser does not read this format." };
      }
      attempts.push({ ...attemptOf(answer, request), stopString });
      if (typeof answer === "string") break;
    }
    return { author: "script", parser: "plug-in", engine: genericTraits, serverArgs: [], template, attempts };
  }

  async close(): Promise<void> {
    await this.#process?.stop(STOP_GRACE_MS);
  }

  async #ask(request: ParseRequest): Promise<JsonObject | string> {
    if (this.#cannotStart) throw this.#cannotStart;
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    if (!this.#process?.running) this.#process = new ParserProcess(this.command);
    const answer = await this.#process.ask(request, timeoutMs);
    if (typeof answer === "string") {
      const died = !this.#process.running;
      await this.#process.stop(0);
      if (died && !this.#knownToStart) await this.#checkStart(timeoutMs);
    }
    this.#knownToStart = true;
    return answer;
  }

  /** A parser that also fails with no input at all has not failed this case: it is set up wrongly. */
  async #checkStart(timeoutMs: number): Promise<void> {
    const { code, how } = await new ParserProcess(this.command).stop(timeoutMs);
    if (!code) return;
    this.#cannotStart = new ConformError(`the parser ${this.label} ${how}`);
    throw this.#cannotStart;
  }
}

/** A module's own `parse`, or else our reading of the formats that it declares. */
export function moduleTarget({ path, parses, formats: declared }: Plugin, options: PluginOptions): Target {
  if (parses) return new CommandTarget([process.execPath, HOST, path], options);
  return {
    label: options.label,
    async observe(subject) {
      const script = loadScript(subject, options.formats, options.templatesDir);
      if ("skipped" in script) return script;
      const { raw, stopString, format, thinkingOpen, template } = script;
      if (!declared.includes(format)) return { skipped: "The module does not declare this format." };
      const read = (input: string | string[]) =>
        readOutput(subject, format, input, thinkingOpen, subject.cutOff).reply;
      const attempts = [
        { mode: "whole", raw, stopString, reply: read(raw) },
        { mode: "chunked", raw, stopString, reply: read(splitIntoChunks(raw, CHUNK_CHARACTERS)) },
      ];
      return { author: "script", parser: "reference", engine: genericTraits, template, attempts };
    },
  };
}
