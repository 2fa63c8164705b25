// Makes the targets that the options name. The code of a kind of target is loaded only if it is named.

import { basename } from "node:path";
import type { Mask } from "../../cases/redaction/command-secrets.js";
import { flags, ignore, labelled, serverKey } from "../../core/options.js";
import type { Column } from "../../core/result.js";
import type { ReplayEngine } from "../../engines/registry.js";
import { loadFormats, loadPlugin, type Plugin } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { ConformError } from "../../util/errors.js";
import { displayUrl, serverUrl } from "../../util/http.js";
import type { ClientOptions } from "../clients.js";
import type { Target } from "../target.js";
import { type EngineTargetRequest, isAddress } from "./engine-target.js";
import { ENGINES_WITH_FLAGS, namedEngines, takesOwnTemplate } from "./named.js";
import { type TargetOptions, templatesFolder } from "./options.js";
import type { OwnTemplate } from "./own-template.js";
import { recordedTarget } from "./recorded.js";
import { referenceTarget } from "./reference.js";
import { readSetUp } from "./set-up.js";
import { abortable, stoppable, withMaskedMessages } from "./wrappers.js";

export interface TargetSet {
  targets: Target[];
  columns: Column[];
  formats: Registry;
  ownTemplate?: OwnTemplate;
}

/** A target, and the flags that give its column again. */
type Described = [Target, args: string[]];

type ParserModule = { option: string; plugin: Plugin };

const timeoutInMs = ({ timeout }: TargetOptions): number | undefined => timeout && timeout * 1000;

const loadRoomCheck = ({ client }: TargetOptions & ClientOptions) =>
  client?.length ? import("./room-check.js") : undefined;

/** In front of a command, `NAME=value` in capitals sets a variable. It is no label. */
const labelledCommand = (option: string) =>
  /^[A-Z_][A-Z\d_]*=\S*\s/.test(option) ? { label: undefined, value: option } : labelled(option);

/** The target of a command. Its label, its flags and its messages show none of the command's secrets. */
async function commandTarget(
  flag: string,
  option: string,
  create: (mask: Mask) => Promise<{ target: Target; args?: string[] }>,
): Promise<Described> {
  const { maskFor } = await import("../../cases/redaction/command-secrets.js");
  const mask = await maskFor(option);
  const { target, args = [] } = await create(mask ?? ((text) => text));
  // Another word may hold one too, such as the URL of a template.
  const masked = [option, ...args].map(async (word) => (await maskFor(word))?.(word) ?? word);
  return [mask ? withMaskedMessages(target, mask) : target, [flag, ...(await Promise.all(masked))]];
}

function refuseStrayOptions(options: TargetOptions): void {
  const { server, repeat, serverArgs } = options;
  if (repeat !== undefined && !server?.length) throw new ConformError("--repeat goes with --server");
  if (serverArgs?.length && !takesOwnTemplate(options))
    throw new ConformError(`flags after -- go with ${ENGINES_WITH_FLAGS}`);
}

/** The user's own template, and the formats with any that its publisher declares. */
async function loadTemplateAndFormats(
  options: TargetOptions,
  plugins: Plugin[],
): Promise<Pick<TargetSet, "formats" | "ownTemplate">> {
  const { template, modelFile, serverArgs, warn = ignore } = options;
  const formats = await loadFormats(options.formats, plugins);
  if (template === undefined && modelFile === undefined && !serverArgs?.length) return { formats };
  const [{ loadOwnTemplate }, { withPublishedFormat }] = await Promise.all([
    import("./own-template.js"),
    import("../../templates/published-format.js"),
  ]);
  const own = await loadOwnTemplate(options);
  return {
    ownTemplate: own,
    formats: own ? await withPublishedFormat(formats, own.text, own.source, warn) : formats,
  };
}

async function engineTargets(
  engine: ReplayEngine,
  shared: Pick<EngineTargetRequest, "options" | "formats" | "own">,
): Promise<Described[]> {
  const { replay } = engine;
  const { options } = shared;
  const setUp = readSetUp(options, replay);
  const room = await loadRoomCheck(options);
  if (setUp.leftOut.length > 0) {
    const exception = room ? ". One that sets the size of the context still counts for --client" : "";
    options.warn?.(
      `left out, since they do not apply to ${replay.runs}: ${setUp.leftOut.join(" ")}${exception}`,
    );
  }
  if (setUp.refusal) throw new ConformError(setUp.refusal);
  const create = await replay.load(options.jobs);
  const described = (options[replay.option] ?? []).map((option) => {
    const { label, value: location } = labelled(option);
    // An address may hold a password.
    const shown = isAddress(location) ? displayUrl(serverUrl(location)) : location;
    const createOne = async (mask: Mask) => {
      const request = { ...shared, location, label: label ?? mask(shown) };
      const { target, args = setUp.args } = await create(request);
      return { target: room?.withRoomOnProgram(target, engine, request) ?? target, args };
    };
    return commandTarget(`--${replay.flag}`, label === undefined ? shown : `${label}=${shown}`, createOne);
  });
  return Promise.all(described);
}

async function liveTargets(options: TargetOptions): Promise<Described[]> {
  const { server, model, repeat, concurrency, stream } = options;
  if (!server?.length) return [];
  const { LiveTarget } = await import("./live.js");
  const shared = { model, key: serverKey(), timeoutMs: timeoutInMs(options), repeat, concurrency, stream };
  const room = await loadRoomCheck(options);
  return server.map(labelled).map(({ label, value: address }) => {
    const target = new LiveTarget({ ...shared, address, label });
    const shown = (label ? `${label}=` : "") + displayUrl(serverUrl(address));
    return [room?.withRoomOnServer(target) ?? target, flags({ server: shown, model, repeat })];
  });
}

async function parserTargets(
  options: TargetOptions,
  modules: ParserModule[],
  formats: Registry,
): Promise<Described[]> {
  const { parserCmd = [] } = options;
  if (modules.length === 0 && parserCmd.length === 0) return [];
  const { CommandTarget, moduleTarget } = await import("./plugin.js");
  const shared = { formats, templatesDir: templatesFolder(options), timeoutMs: timeoutInMs(options) };
  const inModules = modules.map(({ option, plugin }): Described => {
    const label = labelled(option).label ?? basename(plugin.path);
    return [moduleTarget(plugin, { ...shared, label }), ["--parser", option]];
  });
  const behindCommands = parserCmd.map((option) => {
    const { label, value } = labelledCommand(option);
    const create = async (mask: Mask) => ({
      target: new CommandTarget(value, { ...shared, label: label ?? mask(value) }),
    });
    return commandTarget("--parser-cmd", option, create);
  });
  return [...inModules, ...(await Promise.all(behindCommands))];
}

/** With none named, cases go to the reference parser and exchanges stay as recorded. Nothing is started yet. */
export async function createTargets(options: TargetOptions): Promise<TargetSet> {
  const { parser = [], signal } = options;
  refuseStrayOptions(options);
  const modules = await Promise.all(
    parser.map(async (option) => ({ option, plugin: await loadPlugin(labelled(option).value) })),
  );
  const plugins = modules.map(({ plugin }) => plugin);
  // The user's template may have to be downloaded.
  const { formats, ownTemplate } = await abortable(loadTemplateAndFormats(options, plugins), signal);
  const onEngines = namedEngines(options).map((engine) =>
    engineTargets(engine, { options, formats, own: ownTemplate }),
  );
  const described = [
    ...(await Promise.all(onEngines)).flat(),
    ...(await liveTargets(options)),
    ...(await parserTargets(options, modules, formats)),
  ];
  if (described.length === 0)
    described.push([referenceTarget(formats, templatesFolder(options)), []], [recordedTarget(), []]);

  const formatFlags = flags({ formats: options.formats });
  const columns = described.map(([{ label }, own]) => ({ label, args: [...formatFlags, ...own] }));
  const labels = columns.map(({ label }) => label);
  const twin = labels.find((label, index) => labels.indexOf(label) < index);
  if (twin !== undefined)
    throw new ConformError(`two targets are labelled ${twin}. Tell them apart with LABEL=...`);
  return { formats, columns, ownTemplate, targets: described.map(([target]) => stoppable(target, signal)) };
}
