// The options that the library and the command line share. An error names an option by its flag.
import { ConformError } from "../util/errors.js";
import { wordsOfCommand } from "../util/text.js";

export const DEFAULT_CUTS = 2;
export const DEFAULT_CONCURRENCY = 2;

export const EXIT = { conforms: 0, differs: 1, couldNotRun: 2, untestable: 125 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export type Warn = (message: string) => void;

export const ignore = (): void => {};

export interface CommonOptions {
  /** Modules that declare formats of your own. */
  formats?: readonly string[];
  /** Gets each warning. Without it, warnings are dropped. */
  warn?: Warn;
  /** Stops the work, and ends the servers that it started. */
  signal?: AbortSignal;
}

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

const RANGES = {
  chunk: [1, 2 ** 30],
  concurrency: [1, 256],
  cuts: [0, 100],
  exchange: [1, NO_LIMIT],
  generate: [1, 10_000],
  jobs: [1, 256],
  port: [0, 65_535],
  repeat: [1, 1000],
  seed: [0, NO_LIMIT],
  timeout: [1, 86_400],
} as const;

export type NumberOption = keyof typeof RANGES;

const LISTS = [
  "adapt",
  "client",
  "command",
  "formats",
  "llamaServer",
  "ollama",
  "parser",
  "parserCmd",
  "paths",
  "recordings",
  "rule",
  "server",
  "serverArgs",
  "sglang",
  "vllm",
];

const OTHER_OPTIONS = [
  ...["all", "as", "baseline", "bisectSkip", "bundled", "config", "file", "finding", "force", "grep", "host"],
  ...["html", "json", "junit", "keepResults", "markdown", "model", "modelFile", "out", "redact", "repair"],
  ...["requireTarget", "serverLog", "serverLogCmd", "shard", "stream", "strict", "template", "templates"],
  ...["tools", "unstream", "updateBaseline", "upstream", "signal", "askRaw"],
];

export const isKnownOption = (name: string): boolean =>
  Object.hasOwn(RANGES, name) || LISTS.includes(name) || OTHER_OPTIONS.includes(name);

const toFlag = (name: string): string => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export function wholeNumber(option: NumberOption, value: string): number {
  const [least, most] = RANGES[option];
  if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
  const range = most === NO_LIMIT ? `from ${least} up` : `from ${least} to ${most}`;
  throw new ConformError(`--${option} takes a whole number ${range}, not "${value}"`);
}

/** Splits `LABEL=VALUE`. Without a label, the value stands alone. */
export function labelled(option: string): { label?: string; value: string } {
  const [, label, value = option] = /^([^=/\\\s]+)=(.+)$/s.exec(option) ?? [];
  return { label, value };
}

/** OPENAI_API_KEY is left alone: it is a key to another service, and the server may be anyone's. */
export const serverKey = (): string | undefined => process.env.CONFORM_API_KEY || process.env.LLAMA_API_KEY;

/** The words that would give these values again. */
export const flags = (values: Record<string, string | number | readonly string[] | undefined>): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((each) => [`--${name}`, `${each}`]),
  );

/** These take `LABEL=VALUE` too. */
const TARGET_FLAGS = {
  "llama-server": "a binary or a command",
  ollama: "a binary",
  vllm: "a binary or a URL",
  sglang: "a Python interpreter",
  "parser-cmd": "a command",
  parser: "a module",
  server: "a URL",
};

const FLAGS = {
  ...TARGET_FLAGS,
  baseline: "a file",
  client: "an agent or a recording",
  config: "a file",
  formats: "a module",
  html: "a file",
  json: "a file",
  junit: "a file",
  markdown: "a file",
  "model-file": "a file",
  out: "a path",
  "server-log": "a file",
  template: "a template",
  templates: "a folder",
  tools: "a file",
  upstream: "a URL",
};

const isBlank = (text = ""): boolean => text.trim() === "";

function namesNoTarget(option: string): boolean {
  const isOnlyLabel = /^[^=/\\\s]+=$/.test(option);
  const [program] = wordsOfCommand(labelled(option).value);
  return isOnlyLabel || isBlank(program);
}

/** An unset shell variable leaves a flag without its path or command. */
export function refuseEmptyFlags(args: Record<string, unknown>): void {
  for (const [flag, wanted] of Object.entries(FLAGS)) {
    const values = [args[flag]].flat().filter((value) => typeof value === "string");
    if (values.some(flag in TARGET_FLAGS ? namesNoTarget : isBlank))
      throw new ConformError(`--${flag} is empty. It takes ${wanted}`);
  }
}

/** A misspelt option must not pass in silence: the run would check less than it was asked to. */
export function checkOptions(options: object, required: readonly string[] = []): void {
  const given = Object.entries(options).filter(
    ([, value]) => value !== undefined && typeof value !== "function",
  );
  for (const [name, value] of given) {
    if (!isKnownOption(name)) throw new ConformError(`unknown option "${name}"`);
    if (LISTS.includes(name) && !Array.isArray(value))
      throw new ConformError(`the option "${name}" takes a list`);
    if (Object.hasOwn(RANGES, name))
      for (const each of [value].flat()) wholeNumber(name as NumberOption, String(each));
  }
  const missing = required.find((name) => !given.some(([other]) => other === name));
  if (missing) throw new ConformError(`the option "${missing}" is needed`);
  refuseEmptyFlags(Object.fromEntries(given.map(([name, value]) => [toFlag(name), value])));
}
