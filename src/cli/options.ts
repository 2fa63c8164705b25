// The flags that several commands share, and their way into the library's options.
import type { Argv } from "yargs";
import {
  DEFAULT_CONCURRENCY,
  DEFAULT_CUTS,
  isKnownOption,
  type NumberOption,
  wholeNumber,
} from "../core/options.js";
import type { FailureOptions } from "../diagnose/failure/context.js";
import { printable } from "../report/terminal-text.js";
import { warn } from "./output.js";

/** When a flag with one value is given twice, the last counts. */
const last = (value: string | string[]): string => [value].flat().at(-1) ?? "";

export const text = (describe: string) =>
  ({ type: "string", requiresArg: true, describe, coerce: last }) as const;

export const repeatable = (describe: string) =>
  ({ type: "string", array: true, requiresArg: true, describe }) as const;

export const count = (flag: NumberOption, describe: string) =>
  ({ ...text(describe), coerce: (value: string | string[]) => wholeNumber(flag, last(value)) }) as const;

/** As it is printed while recording, with or without its `#`. */
export const exchangeNumber = (value: string): number => wholeNumber("exchange", value.replace(/^#/, ""));

export const afterDashes = (args: Record<string, unknown>): string[] =>
  Array.isArray(args["--"]) ? args["--"].map(String) : [];

/** It is no result, so it stays out of the standard output. */
function onProgress(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Leaves out what only yargs and the command line know, such as the other spelling of each flag. */
export function libraryOptions<Args extends Record<string, unknown>>(args: Args) {
  const known = Object.fromEntries(Object.entries(args).filter(([name]) => isKnownOption(name))) as Args;
  return { ...known, serverArgs: afterDashes(args), warn, onProgress };
}

export function failureLibraryOptions(args: { file: string; exchange?: string }): FailureOptions {
  const exchange = args.exchange === undefined ? undefined : exchangeNumber(args.exchange);
  return { ...libraryOptions(args), exchange };
}

export const formatsOption = repeatable("A module that declares formats of your own");

/** For the commands that have no columns, --parser says the same as --formats. */
export const formatsOrParserOption = { ...formatsOption, alias: "parser" } as const;

export const ruleOptions = {
  rule: repeatable(
    "ID=off, ID=warning or ID=error switches a rule off, down or up. ID=on undoes the config file",
  ),
  config: text("A file with rules to switch. Default: conform.config.yaml if it is there"),
};

export const redactOption = {
  type: "boolean",
  describe: "Replace likely secrets and the names of home folders",
} as const;

export const gateOptions = {
  html: { ...text("Where to write the HTML report"), default: "reports/index.html" },
  json: text("Also write the results as JSON"),
  junit: text("Also write them as JUnit XML"),
  markdown: text("Also write a summary for a CI job or a pull request"),
  baseline: text("Let the failures in this file through, and fail only on new ones"),
  "update-baseline": {
    type: "boolean",
    describe: "Write this run's failures and passes into the --baseline file",
  },
} as const;

const puppetOptions = {
  "llama-server": repeatable(
    "Replay raw output on this binary or wrapper command, with no model. LABEL=BIN names the column. Its own flags go after --",
  ),
  ollama: repeatable(
    "Replay raw output on this Ollama binary, with no model. --model takes the set-up of one of yours",
  ),
  vllm: repeatable(
    "Replay raw output on this vLLM binary, or on the render server at this URL. Its own flags go after --",
  ),
  sglang: repeatable("Replay raw output on the parsers of the SGLang that this Python has"),
  templates: text("Folder in which templates are looked up by file name (env CONFORM_TEMPLATES)"),
  template: text(
    "Test this template, with cases that it writes itself: a file, GGUF, recording, URL or Hugging Face id",
  ),
  "model-file": text("Take the template and the token types from this GGUF file's header"),
  cuts: count("cuts", `How many more tokenizations of each output to stream. Default: ${DEFAULT_CUTS}`),
  seed: count("seed", "The seed of those tokenizations, and of --generate. Default: 1"),
  jobs: count("jobs", "How many puppet servers work at once. Default: one a core"),
};

const liveOptions = {
  server: repeatable("Send requests to the model at this URL. Key: env CONFORM_API_KEY"),
  model: text("The model name to send to --server, or one of your models for --ollama"),
  repeat: count("repeat", "Send each request this many times, for pass rates"),
  concurrency: count(
    "concurrency",
    `Requests under way at once to one server. Default: ${DEFAULT_CONCURRENCY}`,
  ),
};

export const targetOptions = <T>(parser: Argv<T>) =>
  parser
    .options({
      ...puppetOptions,
      ...liveOptions,
      parser: repeatable("Test the parser in this JavaScript module"),
      "parser-cmd": repeatable("Test the parser behind this command, which speaks JSON lines"),
      formats: formatsOption,
      stream: { type: "boolean", describe: "--no-stream asks servers for whole replies only" },
      timeout: count(
        "timeout",
        "Seconds after which a target counts as hung (puppet: 60, parser: 30, live: 600)",
      ),
    })
    .group(Object.keys(puppetOptions), "Replay on a binary:")
    .group(Object.keys(liveOptions), "Replay on a live model:");

export const failureOptions = <T>(parser: Argv<T>) =>
  targetOptions(parser)
    .positional("file", { type: "string", demandOption: true, describe: "A case or a recording" })
    .options({
      exchange: text("The number of the exchange in a recording. Default: the first that failed"),
      finding: text("The fault, by its rule id or words of its message. Default: the first error"),
      ...ruleOptions,
    });
