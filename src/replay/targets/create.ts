import { basename } from "node:path";
import type { Argv } from "yargs";
import type { Registry } from "../../formats/registry.js";
import { displayUrl, serverUrl } from "../../llama/http.js";
import { ConformError } from "../../model/errors.js";
import type { Column } from "../../model/result.js";
import { type Mask, maskFor } from "../../recorder/redaction/command-secrets.js";
import { loadPlugin } from "../../formats/plugin-module.js";
import { sortUserFlags } from "../puppet/user-flags.js";
import type { Target } from "../target.js";
import { DEFAULT_CONCURRENCY, LiveTarget } from "./live.js";
import { CommandTarget, moduleTarget } from "./plugin.js";
import { PuppetTarget } from "./puppet.js";
import { recordedTarget } from "./recorded.js";
import { referenceTarget } from "./reference.js";
import { formatsOption, loadFormats } from "../../cli/formats.js";
import { maskMessages } from "./masked.js";
import { count, flags, labelled, repeatable, serverKey, text } from "../../cli/options.js";
import { afterDashes, puppetOptions, puppetSetUp, templatesDirOf } from "./puppet-set-up.js";

const liveOptions = {
  server: repeatable("Send requests to the model at this URL. Key: env CONFORM_API_KEY"),
  model: text("The model name to send to --server"),
  repeat: count("repeat", "Send each request this many times, for pass rates", 1, 1000),
  concurrency: count(
    "concurrency",
    `Requests under way at once to one server. Default: ${DEFAULT_CONCURRENCY}`,
    1,
    256,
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
        1,
        86_400,
      ),
    })
    .group(Object.keys(puppetOptions), "Replay on a binary:")
    .group(Object.keys(liveOptions), "Replay on a live model:");

type TargetArgs = Awaited<ReturnType<typeof targetOptions<unknown>>["argv"]>;

export const namesTarget = ({ llamaServer, server, parser, parserCmd }: TargetArgs): boolean =>
  [llamaServer, server, parser, parserCmd].some((values) => values?.length);

export const NOTHING_TO_CHECK =
  "there is nothing of yours to check: llama-server is empty, and no server, parser or recording was given. Only conform's own parsers would run";

/** In front of a command, `NAME=value` in capitals sets a variable. It is no label. */
const labelledCommand = (option: string) =>
  /^[A-Z_][A-Z\d_]*=\S*\s/.test(option) ? { label: undefined, value: option } : labelled(option);

/** The flags that give a puppet's column again, without any that may hold a key. */
function puppetFlags(args: TargetArgs): string[] {
  const { templates, template, cuts, seed } = args;
  const { modelFile = args.modelFile, templateFile = template, passed } = sortUserFlags(afterDashes(args));
  const own = flags({ templates, template: templateFile, "model-file": modelFile, cuts, seed });
  return passed.length > 0 ? [...own, "--", ...passed] : own;
}

type Named = [Target, args: string[]];

/** The target of a command. Its label, its flags and its messages show none of the command's secrets. */
async function commandTarget(
  flag: string,
  option: string,
  create: (mask: Mask) => Target,
  moreArgs: string[] = [],
): Promise<Named> {
  const mask = await maskFor(option);
  const target = create(mask ?? ((text) => text));
  if (mask) maskMessages(target, mask);
  // Another word may hold one too, such as the URL of a template.
  const masked = [option, ...moreArgs].map(async (word) => (await maskFor(word))?.(word) ?? word);
  return [target, [flag, ...(await Promise.all(masked))]];
}

/** The targets that the flags name. With none, cases go to the reference parser and exchanges stay as recorded. */
export async function targetsOf(
  args: TargetArgs,
): Promise<{ targets: Target[]; columns: Column[]; formats: Registry }> {
  const {
    llamaServer = [],
    server = [],
    parser = [],
    parserCmd = [],
    model,
    repeat,
    concurrency,
    stream,
  } = args;
  if (repeat !== undefined && server.length === 0) throw new ConformError("--repeat goes with --server");
  const modules = await Promise.all(
    parser.map(async (option) => ({ option, plugin: await loadPlugin(labelled(option).value) })),
  );
  const formats = await loadFormats(
    args.formats,
    modules.map(({ plugin }) => plugin),
  );
  const templatesDir = templatesDirOf(args);
  const timeoutMs = args.timeout && args.timeout * 1000;
  const puppets = { ...(await puppetSetUp(args, formats)), timeoutMs, stream };
  const plugins = { formats, templatesDir, timeoutMs };

  const binaries = llamaServer.map((option) => {
    const { label, value: binary } = labelled(option);
    const create = (mask: Mask) => new PuppetTarget({ ...puppets, binary, label: label ?? mask(binary) });
    return commandTarget("--llama-server", option, create, puppetFlags(args));
  });
  const commands = parserCmd.map((option) => {
    const { label, value } = labelledCommand(option);
    const create = (mask: Mask) => new CommandTarget(value, { label: label ?? mask(value), ...plugins });
    return commandTarget("--parser-cmd", option, create);
  });
  const named: Named[] = [
    ...(await Promise.all(binaries)),
    ...server
      .map(labelled)
      .map(
        ({ label, value: address }): Named => [
          new LiveTarget({ address, label, model, key: serverKey(), timeoutMs, repeat, concurrency, stream }),
          flags({ server: (label ? `${label}=` : "") + displayUrl(serverUrl(address)), model, repeat }),
        ],
      ),
    ...modules.map(
      ({ option, plugin }): Named => [
        moduleTarget(plugin, { label: labelled(option).label ?? basename(plugin.path), ...plugins }),
        ["--parser", option],
      ],
    ),
    ...(await Promise.all(commands)),
  ];
  if (named.length === 0) named.push([referenceTarget(formats, templatesDir), []], [recordedTarget(), []]);

  const columns = named.map(([{ label }, own]) => ({
    label,
    args: [...flags({ formats: args.formats }), ...own],
  }));
  const twin = columns.find(
    ({ label }, index) => columns.findIndex((other) => other.label === label) < index,
  );
  if (twin) throw new ConformError(`two targets are labelled ${twin.label}. Tell them apart with LABEL=...`);
  return { formats, columns, targets: named.map(([target]) => target) };
}
