// What the commands and their functions in the library share.
import {
  callback,
  libraryOnly,
  list,
  named,
  numberIn,
  type Option,
  toggle,
  wholeNumber,
} from "./option-kinds.js";

export const DEFAULT_CUTS = 2;
export const DEFAULT_CONCURRENCY = 2;

export const EXIT = { conforms: 0, differs: 1, couldNotRun: 2, untestable: 125 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export type Warn = (message: string) => void;

export const ignore = (): void => {};

export const formatsOption = list(named("a module", "A module that declares formats of your own"));

export const warnOption = callback<[message: string]>("Gets each warning. Without it, warnings are dropped");

export const redactOption = toggle(
  "Mask likely secrets and home folders, which is the default. --no-redact keeps them",
);

export const portOption = wholeNumber(0, 65_535, "The port to listen on. 0 takes any");

/** As it is printed while recording, with or without its `#`. */
export const exchangeNumber = (describe: string): Option<number> => ({
  ...wholeNumber(1, Infinity, describe),
  fromWords: (words) => numberIn(words.at(-1)?.replace(/^#/, "")),
});

export const COMMON_OPTIONS = {
  formats: formatsOption,
  warn: warnOption,
  signal: libraryOnly({
    describe: "Stops the work, and ends the servers that it started",
    takes: "an AbortSignal",
    fits: (value) => value instanceof AbortSignal,
  }),
};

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

export const CONFIG_FILES = ["conform.config.yaml", "conform.config.yml", "conform.config.json"];
