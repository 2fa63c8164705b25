// The files that a command reads besides its cases and recordings.

import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CONFIG_FILES, labelled } from "../core/options.js";
import type { Subject } from "../core/subject.js";
import { REPLAY_ENGINES } from "../engines/registry.js";
import type { Registry } from "../formats/registry.js";
import { wordsOfCommand } from "../util/text.js";
import type { RuleOptions } from "./config.js";
import { type TargetOptions, templatesFolder } from "./targets/options.js";

const mayNameFile = (word: string): boolean =>
  /\.\w+$|llama-server$/.test(word) || (existsSync(word) && statSync(word).isFile());

/** Every word of the flags that may name such a file. */
export function setUpFiles(options: TargetOptions & RuleOptions & { tools?: string }): string[] {
  const { parser = [], parserCmd = [], formats = [], serverArgs = [] } = options;
  const programs = REPLAY_ENGINES.flatMap(({ replay }) => options[replay.option] ?? []);
  const commands = [...programs, ...parser, ...parserCmd].map((option) => labelled(option).value);
  const words = [...commands.flatMap(wordsOfCommand), ...serverArgs].filter(mayNameFile);
  const named = [
    templatesFolder(options),
    options.template,
    options.modelFile,
    options.config,
    options.tools,
  ];
  return [...formats, ...commands, ...words, ...named.filter((file) => file !== undefined), ...CONFIG_FILES];
}

/** The places where these cases look for their templates. */
export function templateFiles(
  cases: readonly Pick<Subject, "file" | "template">[],
  formats: Registry,
  options: TargetOptions,
): string[] {
  const defaults = formats.formats.flatMap(({ templates }) => templates.map(({ file }) => file));
  const names = new Set([...cases.flatMap(({ template }) => template ?? []), ...defaults]);
  const shared = templatesFolder(options);
  return [
    ...cases.flatMap(({ file, template }) =>
      template === undefined ? [] : resolve(dirname(file), template),
    ),
    ...(shared === undefined ? [] : [...names].map((name) => resolve(shared, name))),
  ];
}
