// An unset shell variable leaves a flag without its path or command.
import { ConformError } from "./errors.js";
import { wordsOfCommand } from "./text.js";
import { labelled } from "../cli/options.js";

/** These take `LABEL=VALUE` too. */
const TARGET_FLAGS = {
  "llama-server": "a binary or a command",
  "parser-cmd": "a command",
  parser: "a module",
  server: "a URL",
};

const FLAGS = {
  ...TARGET_FLAGS,
  baseline: "a file",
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

export function refuseEmptyFlags(args: Record<string, unknown>): void {
  for (const [flag, wanted] of Object.entries(FLAGS)) {
    const values = [args[flag]].flat().filter((value) => typeof value === "string");
    if (values.some(flag in TARGET_FLAGS ? namesNoTarget : isBlank))
      throw new ConformError(`--${flag} is empty. It takes ${wanted}`);
  }
}
