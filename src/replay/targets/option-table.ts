import {
  afterDashes,
  callback,
  file,
  type Given,
  list,
  named,
  type Option,
  text,
  toggle,
  underHeading,
  wholeNumber,
} from "../../core/option-kinds.js";
import { COMMON_OPTIONS, DEFAULT_CONCURRENCY, DEFAULT_CUTS, labelled } from "../../core/options.js";
import { type EngineOption, REPLAY_ENGINES, type ReplayEngine } from "../../engines/registry.js";
import { wordsOfCommand } from "../../util/text.js";

function namesNoTarget(option: string): boolean {
  const isOnlyLabel = /^[^=/\\\s]+=$/.test(option);
  const [program = ""] = wordsOfCommand(labelled(option).value);
  return isOnlyLabel || program.trim() === "";
}

/** Binaries, servers or parsers. Each may be written `LABEL=VALUE`, to name its column. */
const targetList = (takes: string, describe: string): Option<readonly string[]> =>
  list({ ...named(takes, describe), isEmpty: namesNoTarget });

/** One option for each engine of the registry. */
export function engineOptions(describe: (engine: ReplayEngine) => string) {
  const entries = REPLAY_ENGINES.map((engine) => [
    engine.replay.option,
    targetList(engine.replay.takes, describe(engine)),
  ]);
  return Object.fromEntries(entries) as Record<EngineOption, Option<readonly string[]>>;
}

export const LIVE_HEADING = "Replay on a live model:";

/** What a run replays on. */
export const TARGET_OPTIONS = {
  ...underHeading("Replay on a binary:", {
    ...engineOptions(({ replay }) => replay.help),
    templates: named(
      "a folder",
      "Folder in which templates are looked up by file name (env CONFORM_TEMPLATES)",
    ),
    template: named(
      "a template",
      "Test this template, with cases that it writes itself: a file, GGUF, recording, URL or Hugging Face id",
    ),
    modelFile: file("Take the template and the token types from this GGUF file's header"),
    cuts: wholeNumber(
      0,
      100,
      `How many more tokenizations of each output to stream. Default: ${DEFAULT_CUTS}`,
    ),
    seed: wholeNumber(0, Infinity, "The seed of those tokenizations, and of --generate. Default: 1"),
    jobs: wholeNumber(1, 256, "How many puppet servers work at once. Default: one a core"),
  }),
  ...underHeading(LIVE_HEADING, {
    server: targetList("a URL", "Send requests to the model at this URL. Key: env CONFORM_API_KEY"),
    model: text("The model name to send to --server, or one of your models for --ollama"),
    repeat: wholeNumber(1, 1000, "Send each request this many times, for pass rates"),
    concurrency: wholeNumber(
      1,
      256,
      `Requests under way at once to one server. Default: ${DEFAULT_CONCURRENCY}`,
    ),
  }),
  parser: targetList("a module", "Test the parser in this JavaScript module"),
  parserCmd: targetList("a command", "Test the parser behind this command, which speaks JSON lines"),
  ...COMMON_OPTIONS,
  stream: toggle("--no-stream asks servers for whole replies only"),
  timeout: wholeNumber(
    1,
    86_400,
    "Seconds after which a target counts as hung (puppet: 60, parser: 30, live: 600)",
  ),
  serverArgs: afterDashes("The server's own flags"),
  onProgress: callback<[line: string]>("Gets a line before each slow step, such as a start of vLLM"),
};

export type TargetOptions = Given<typeof TARGET_OPTIONS>;
