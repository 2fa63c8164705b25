import { basename } from "node:path";
import type { Argv } from "yargs";
import type { Registry } from "../formats/registry.js";
import { ConformError } from "../model/errors.js";
import { loadPlugin } from "../replay/plugins/module.js";
import type { Target } from "../replay/target.js";
import { liveTarget } from "../replay/targets/live.js";
import { CommandTarget, moduleTarget } from "../replay/targets/plugin.js";
import { PuppetTarget } from "../replay/targets/puppet.js";
import { recordedTarget } from "../replay/targets/recorded.js";
import { referenceTarget } from "../replay/targets/reference.js";
import { TemplateLibrary } from "../replay/templates/library.js";
import { templateFrom } from "../replay/templates/sources.js";
import { formatsOption, loadFormats } from "./formats.js";
import { count, labelled, repeatable, serverKey, text } from "./options.js";

export const targetOptions = <T>(parser: Argv<T>) =>
  parser.options({
    "llama-server": repeatable("Replay raw output on this binary, with no model. LABEL=BIN names the column"),
    templates: text("Folder in which templates are looked up by file name (env CONFORM_TEMPLATES)"),
    template: text(
      "Replay only the cases that fit this template: a file, GGUF, recording, URL or Hugging Face id",
    ),
    server: repeatable("Send requests to the model at this URL. Key: env CONFORM_API_KEY"),
    model: text("The model name to send to --server"),
    parser: repeatable("Test the parser in this JavaScript module"),
    "parser-cmd": repeatable("Test the parser behind this command, which speaks JSON lines"),
    formats: formatsOption,
    timeout: count(
      "timeout",
      "Seconds after which a target counts as hung (puppet: 60, parser: 30, live: none)",
      1,
      86_400,
    ),
  });

type TargetArgs = Awaited<ReturnType<typeof targetOptions<unknown>>["argv"]>;

/** In front of a command, `NAME=value` in capitals sets a variable. It is no label. */
const labelledCommand = (option: string) =>
  /^[A-Z_][A-Z\d_]*=\S*\s/.test(option) ? { label: undefined, value: option } : labelled(option);

/** The targets that the flags name. With none, cases go to the reference parser and exchanges stay as recorded. */
export async function targetsOf(args: TargetArgs): Promise<{ targets: Target[]; formats: Registry }> {
  const { llamaServer = [], server = [], parser = [], parserCmd = [], model } = args;
  if (args.template !== undefined && llamaServer.length === 0)
    throw new ConformError("--template goes with --llama-server");
  const modules = await Promise.all(
    parser.map(labelled).map(async ({ label, value }) => ({
      label: label ?? basename(value),
      plugin: await loadPlugin(value),
    })),
  );
  const formats = await loadFormats(
    args.formats,
    modules.map(({ plugin }) => plugin),
  );
  const templatesDir = args.templates ?? (process.env.CONFORM_TEMPLATES || undefined);
  const own = args.template === undefined ? undefined : await templateFrom(args.template, serverKey());
  const templates = new TemplateLibrary(formats, { folder: templatesDir, own });
  const timeoutMs = args.timeout && args.timeout * 1000;
  const shared = { formats, templatesDir, timeoutMs };
  const targets: Target[] = [
    ...llamaServer
      .map(labelled)
      .map(({ label, value }) => new PuppetTarget({ binary: value, label, templates, timeoutMs })),
    ...server
      .map(labelled)
      .map(({ label, value }) => liveTarget({ address: value, label, model, key: serverKey(), timeoutMs })),
    ...modules.map(({ label, plugin }) => moduleTarget(plugin, { label, ...shared })),
    ...parserCmd
      .map(labelledCommand)
      .map(({ label, value }) => new CommandTarget(value, { label: label ?? value, ...shared })),
  ];
  const twin = targets.find(
    ({ label }, index) => targets.findIndex((other) => other.label === label) < index,
  );
  if (twin) throw new ConformError(`two targets are labelled ${twin.label}. Tell them apart with LABEL=...`);
  return {
    formats,
    targets: targets.length > 0 ? targets : [referenceTarget(formats, templatesDir), recordedTarget()],
  };
}
