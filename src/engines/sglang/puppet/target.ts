// `--sglang PYTHON`: SGLang's parsers, behind an adapter that speaks the plug-in protocol.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { attemptName, type Observation, type Skipped } from "../../../core/observation.js";
import { readToolChoice } from "../../../core/request.js";
import type { EngineIdentity } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import { usesThinking } from "../../../puppet/scripted-case.js";
import { type Question, SupervisedParser } from "../../../replay/plugins/supervised-parser.js";
import type { Target } from "../../../replay/target.js";
import type { CreateEngineTarget, EngineTargetRequest } from "../../../replay/targets/engine-target.js";
import { needsLlamaFlags, ParserChoice } from "../../../replay/targets/named-parsers.js";
import { templatesFolder } from "../../../replay/targets/options.js";
import { Scratch } from "../../../replay/targets/scratch.js";
import { loadScript } from "../../../replay/targets/scripted.js";
import { findEndToken, scriptInPieces } from "../../../replay/targets/streamed-script.js";
import { ConformError } from "../../../util/errors.js";
import { asArray, asString, stringifyJson } from "../../../util/json.js";
import { parserFlags } from "../../parser-flags.js";
import { OFFLINE } from "../../python-server.js";
import { SGLANG_PARSERS } from "../parsers.js";
import { sglangTraits } from "../traits.js";

const ADAPTER = fileURLToPath(new URL("../../../../examples/sglang_adapter.py", import.meta.url));
/** It imports PyTorch, which takes minutes on a busy machine. */
const START_TIMEOUT_MS = 300_000;

const RUN_SCRIPT = `#!/bin/sh
# Shows what SGLang's parsers make of output.txt. Usage: sh run.sh [path/to/python]
folder=$(dirname "$0")
echo '== Expected'
cat "$folder/expected.json"
echo '== Actual'
HF_HUB_OFFLINE=1 "\${1:-python3}" "$folder/sglang_adapter.py" <"$folder/requests.jsonl"
`;

interface Job {
  questions: Question[];
  serverArgs: string[];
  template?: string;
}

class SglangTarget implements Target {
  readonly label: string;
  readonly ownTemplate: string | undefined;
  readonly choice: ParserChoice;
  readonly #scratch = new Scratch({ prefixes: ["SGLANG_", "SGL_"], folders: ["SGLANG_CACHE_DIR"] });
  readonly #parser: SupervisedParser;

  constructor(readonly request: EngineTargetRequest) {
    const { location, label, options, own } = request;
    this.label = label;
    this.ownTemplate = own?.text;
    this.choice = new ParserChoice({ title: sglangTraits.title, rows: SGLANG_PARSERS }, request);
    this.#parser = new SupervisedParser([location, ADAPTER], {
      label,
      timeoutMs: options.timeout && options.timeout * 1000,
      startTimeoutMs: START_TIMEOUT_MS,
      env: () => ({ ...this.#scratch.env, ...OFFLINE, CUDA_VISIBLE_DEVICES: "" }),
    });
  }

  async open(): Promise<void> {
    const { location, options } = this.request;
    options.onProgress?.(`Starting ${this.label}`);
    const how = await this.#parser.start();
    if (how === undefined) return;
    const hint = how.includes("pip install")
      ? ""
      : ". --sglang takes a Python that has SGLang: pip install sglang";
    throw new ConformError(`${location} ${how}${hint}`);
  }

  async identify(): Promise<EngineIdentity> {
    return { name: sglangTraits.title, version: asString(this.#parser.firstAnswer?.version) || undefined };
  }

  async observe(subject: Subject): Promise<Observation> {
    const job = this.#plan(subject);
    if ("skipped" in job) return job;
    const { questions, serverArgs, template } = job;
    const attempts = await this.#parser.attempt(questions);
    if ("skipped" in attempts) return attempts;
    return { author: "script", parser: "plug-in", engine: sglangTraits, serverArgs, template, attempts };
  }

  async reproFiles(subject: Subject, mode: string): Promise<Map<string, string>> {
    const job = this.#plan(subject);
    if ("skipped" in job) throw new ConformError(`${subject.id} cannot run on SGLang: ${job.skipped}`);
    const shown = job.questions.filter(({ attempt }, at) => at === 0 || attemptName(attempt) === mode);
    return new Map([
      ["sglang_adapter.py", readFileSync(ADAPTER, "utf8")],
      ["requests.jsonl", shown.map(({ request }, id) => `${stringifyJson({ id, ...request })}\n`).join("")],
      ["run.sh", RUN_SCRIPT],
    ]);
  }

  async close(): Promise<void> {
    await this.#parser.stop();
    this.#scratch.remove();
  }

  #plan(subject: Subject): Job | Skipped {
    const { formats, options, own } = this.request;
    const script = loadScript(subject, formats, templatesFolder(options), own?.text);
    if ("skipped" in script) return script;
    const { raw, stopString, format, thinkingOpen, template } = script;
    const refusal = needsLlamaFlags(subject) ?? this.choice.refuse(subject, format);
    if (refusal) return refusal;
    const scripted = scriptInPieces(subject, { format, template: template ?? "" }, this.request);
    const parsers = this.choice.choose(scripted);
    if ("skipped" in parsers) return parsers;

    const settings = {
      tool_parser: parsers.tool,
      reasoning_parser: parsers.reasoning,
      // The server forces it wherever the request asks for thinking, which an output that thinks implies.
      force_reasoning: usesThinking(scripted),
      tool_choice: readToolChoice(subject.request).mode,
    };
    // The one end token that SGLang leaves in the text.
    const kept = findEndToken(scripted) === "<|call|>" ? ["<|call|>"] : [];
    const tools = asArray(subject.request.tools);
    const questions = scripted.tokenizations.map(({ name, pieces }, at): Question => {
      const stream = at > 0;
      const chunks = [...pieces.map(({ text }) => text), ...kept];
      const output = chunks.join("");
      return {
        attempt: { mode: stream ? "chunked" : "whole", variant: name, raw, stopString },
        request: {
          format: format.id,
          output,
          chunks: stream ? chunks : [output],
          stream,
          tools,
          thinking_open: thinkingOpen,
          cut_off: subject.cutOff,
          settings,
        },
      };
    });
    return { questions, serverArgs: parserFlags(parsers), template };
  }
}

export const createSglangTarget: CreateEngineTarget = (request) => ({ target: new SglangTarget(request) });
