// The files that a command reads besides its cases and recordings.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Registry } from "../formats/registry.js";
import type { Subject } from "../model/subject.js";
import { wordsOfCommand } from "../model/text.js";
import { CONFIG_FILES } from "./inputs.js";
import { labelled } from "../cli/options.js";
import { afterDashes, type PuppetArgs, templatesDirOf } from "./targets/puppet-set-up.js";

interface SetUpArgs extends PuppetArgs {
  parser?: string[];
  parserCmd?: string[];
  formats?: string[];
  config?: string;
}

const mayNameFile = (word: string): boolean =>
  /\.\w+$|llama-server$/.test(word) || (existsSync(word) && statSync(word).isFile());

/** Every word of the flags that may name such a file. */
export function setUpFiles(args: SetUpArgs): string[] {
  const { llamaServer = [], parser = [], parserCmd = [], formats = [] } = args;
  const commands = [...llamaServer, ...parser, ...parserCmd].map((option) => labelled(option).value);
  const words = [...commands.flatMap(wordsOfCommand), ...afterDashes(args)].filter(mayNameFile);
  const named = [templatesDirOf(args), args.template, args.modelFile, args.config];
  return [...formats, ...commands, ...words, ...named.filter((file) => file !== undefined), ...CONFIG_FILES];
}

/** The places where these cases look for their templates. */
export function templateFiles(
  cases: readonly Pick<Subject, "file" | "template">[],
  formats: Registry,
  args: PuppetArgs,
): string[] {
  const defaults = formats.formats.flatMap(({ templates }) => templates.map(({ file }) => file));
  const names = new Set([...cases.flatMap(({ template }) => template ?? []), ...defaults]);
  const shared = templatesDirOf(args);
  return [
    ...cases.flatMap(({ file, template }) =>
      template === undefined ? [] : resolve(dirname(file), template),
    ),
    ...(shared === undefined ? [] : [...names].map((name) => resolve(shared, name))),
  ];
}
