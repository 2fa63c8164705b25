// How llama-server spells its flags, and which of them affect templates and parsing.
import { FlagSyntax } from "../flags.js";

/** With the number of values that each takes. */
export const PARSING_FLAGS: Record<string, number> = {
  "--jinja": 0,
  "--no-jinja": 0,
  "--reasoning": 1,
  "--reasoning-format": 1,
  "--reasoning-budget": 1,
  "--reasoning-budget-message": 1,
  "--reasoning-effort": 1,
  "--reasoning-preserve": 0,
  "--no-reasoning-preserve": 0,
  "--chat-template-kwargs": 1,
  "--skip-chat-parsing": 0,
  "--no-skip-chat-parsing": 0,
  "--prefill-assistant": 0,
  "--no-prefill-assistant": 0,
  "--special": 0,
};

export const llamaFlags = new FlagSyntax({
  aliases: {
    "-m": "--model",
    "-mu": "--model-url",
    "-dr": "--docker-repo",
    "-hf": "--hf-repo",
    "-hfr": "--hf-repo",
    "-hff": "--hf-file",
    "-hft": "--hf-token",
    "-c": "--ctx-size",
    "-np": "--parallel",
    "-kvu": "--kv-unified",
    "-sp": "--special",
    "-rea": "--reasoning",
    "-v": "--verbose",
    "--log-verbose": "--verbose",
  },
  valueCounts: { ...PARSING_FLAGS, "--api-key": 1, "--log-file": 1, "--log-jsonl": 0, "--port": 1 },
  refusesJoinedValues: true,
});

export const isParsingFlag = (name: string): boolean => Object.hasOwn(PARSING_FLAGS, name);

/** The flags that affect templates and parsing, by their long names and with their values. */
export const parsingFlags = (args: readonly string[]): string[] =>
  llamaFlags
    .list(args)
    .flatMap(({ name, values }) => (PARSING_FLAGS[name] === values.length ? [name, ...values] : []));

/** `keys` is the value of `--api-key` or of its variable, or the text of a file of keys, which may have comment lines. */
export function findFirstKey(keys = ""): string | undefined {
  const lines = keys.split(/[\r\n]/);
  const keyLine = lines.find((line) => line !== "" && !line.startsWith("#")) ?? lines[0];
  return keyLine?.split(",").find(Boolean);
}
