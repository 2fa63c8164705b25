import { availableParallelism } from "node:os";
import { readTemplateFile } from "../../cases/templates.js";
import type { Registry } from "../../formats/registry.js";
import { ConformError } from "../../model/errors.js";
import { Pool } from "../puppet/pool.js";
import { sortUserFlags } from "../puppet/user-flags.js";
import { DEFAULT_CUTS, type PuppetOptions } from "./puppet.js";
import { TemplateLibrary } from "../templates/library.js";
import { readModelHeader } from "../templates/model-file.js";
import { templateFrom } from "../templates/sources.js";
import { count, repeatable, serverKey, text } from "../../cli/options.js";
import { warn } from "../../cli/output.js";

export const puppetOptions = {
  "llama-server": repeatable(
    "Replay raw output on this binary or wrapper command, with no model. LABEL=BIN names the column. Its own flags go after --",
  ),
  templates: text("Folder in which templates are looked up by file name (env CONFORM_TEMPLATES)"),
  template: text(
    "Replay only the cases that fit this template: a file, GGUF, recording, URL or Hugging Face id",
  ),
  "model-file": text("Take the template and the token types from this GGUF file's header"),
  cuts: count(
    "cuts",
    `How many other cuts of an output into tokens to stream. Default: ${DEFAULT_CUTS}`,
    0,
    100,
  ),
  seed: count("seed", "The seed of those cuts. Default: 1", 0),
  jobs: count("jobs", "How many puppet servers work at once. Default: one a core", 1, 256),
};

export interface PuppetArgs {
  llamaServer?: string[];
  templates?: string;
  template?: string;
  modelFile?: string;
  cuts?: number;
  seed?: number;
  jobs?: number;
  [other: string]: unknown;
}

export const afterDashes = (args: Record<string, unknown>): string[] =>
  Array.isArray(args["--"]) ? args["--"].map(String) : [];

export const templatesDirOf = ({ templates }: PuppetArgs): string | undefined =>
  templates ?? (process.env.CONFORM_TEMPLATES || undefined);

/** What all puppets of a run share. */
export async function puppetSetUp(
  args: PuppetArgs,
  formats: Registry,
): Promise<Omit<PuppetOptions, "binary">> {
  const needsBinary = Object.entries({
    "--template goes": args.template,
    "--model-file goes": args.modelFile,
    "flags after -- go": afterDashes(args)[0],
  }).find(([, value]) => value !== undefined);
  if (needsBinary && !args.llamaServer?.length)
    throw new ConformError(`${needsBinary[0]} with --llama-server`);

  const { modelFile = args.modelFile, templateFile, passed, leftOut } = sortUserFlags(afterDashes(args));
  if (leftOut.length > 0) warn(`left out, since they do not apply to a puppet: ${leftOut.join(" ")}`);
  if (passed.includes("--chat-template"))
    throw new ConformError("--chat-template cannot be checked. Save it, and give --chat-template-file");
  const model = modelFile === undefined ? undefined : await readModelHeader(modelFile);
  let own = model?.template;
  if (args.template !== undefined) own = await templateFrom(args.template, serverKey());
  if (templateFile !== undefined) own = readTemplateFile(templateFile);
  const source = templateFile ?? args.template ?? modelFile;
  if (own === "") throw new ConformError(`${source} holds no chat template`);
  if (own !== undefined && !formats.recognise({ template: own }))
    throw new ConformError(
      `the template of ${source} writes calls in no known format, or has no tools at all`,
    );
  return {
    templates: new TemplateLibrary(formats, { folder: templatesDirOf(args), own }),
    pool: new Pool(args.jobs ?? availableParallelism()),
    model,
    serverArgs: passed,
    cuts: args.cuts,
    seed: args.seed,
  };
}
