// `--mlx PYTHON`: the unmodified mlx_lm.server of that Python, with the puppet as its model.
import { existsSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Observation, Skipped } from "../../../core/observation.js";
import type { EngineIdentity } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import { recogniseFormat } from "../../../formats/subject-reading.js";
import { templateHasThinking } from "../../../formats/thinking.js";
import {
  answeringPlainly,
  buildScriptedCase,
  hasThinking,
  type ScriptedCase,
} from "../../../puppet/scripted-case.js";
import { endingWith, vocabularyFor } from "../../../puppet/special-tokens.js";
import type { ReproFiles, Target } from "../../../replay/target.js";
import {
  coversWithTemplate,
  findTemplateToRun,
  OTHER_FORMAT,
} from "../../../replay/targets/case-template.js";
import type { CreateEngineTarget, EngineTargetRequest } from "../../../replay/targets/engine-target.js";
import { needsLlamaFlags } from "../../../replay/targets/named-parsers.js";
import { templatesFolder } from "../../../replay/targets/options.js";
import { noOutput } from "../../../replay/targets/scripted.js";
import { TemplateLibrary } from "../../../templates/library.js";
import { ConformError } from "../../../util/errors.js";
import { type Launcher, Pool } from "../../pool.js";
import { mlxFlags, sortFlags } from "../command.js";
import { readNamedParser } from "../set-up/model-files.js";
import { mlxTraits } from "../traits.js";
import { Puppet, type PuppetSetting } from "./puppet.js";
import { listReproFiles } from "./repro.js";
import { place, runScriptedCase } from "./run-case.js";
import { MlxServer } from "./server.js";

const DEFAULT_TIMEOUT_S = 60;
const MAX_DEFAULT_JOBS = 4;
/** A start takes as long as this many cases. */
const WORTH_ANOTHER_SERVER = 20;

/** The servers of one Python with one set of flags. Each request brings its model, so many targets can share them. */
interface Servers extends Launcher<null, MlxServer> {
  users: Set<Target>;
}

const asFolder = (path: string | undefined): string | undefined =>
  path !== undefined && existsSync(path) && statSync(path).isDirectory() ? path : undefined;

class MlxTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly ownTemplate: string | undefined;
  readonly #templates: TemplateLibrary;
  readonly #parser: string | undefined;

  constructor(
    readonly request: EngineTargetRequest,
    readonly args: readonly string[],
    readonly pool: Pool<null, MlxServer>,
    readonly servers: Servers,
  ) {
    const { label, options, formats, own } = request;
    this.label = label;
    this.ownTemplate = own?.text;
    this.#templates = new TemplateLibrary(formats, { folder: templatesFolder(options), own: own?.text });
    const folder = asFolder(sortFlags(options.serverArgs ?? []).modelFolder) ?? asFolder(options.template);
    this.#parser = folder && readNamedParser(folder);
    servers.users.add(this);
  }

  covers(subject: Subject): boolean {
    return coversWithTemplate(subject, this.#templates);
  }

  open(): Promise<void> {
    return this.#onServer(async () => {});
  }

  identify(): Promise<EngineIdentity> {
    return this.#onServer(async ({ server }) => ({ name: mlxTraits.id, version: server.version }));
  }

  async observe(subject: Subject): Promise<Observation> {
    const scripted = await this.#script(subject);
    if ("skipped" in scripted) return scripted;
    const isUsersTemplate = this.ownTemplate !== undefined;
    const options = { streams: this.#streams(subject), isUsersTemplate, serverArgs: this.args };
    return this.#onServer((setting) => runScriptedCase(scripted, setting, options));
  }

  async reproFiles(subject: Subject, mode: string): Promise<ReproFiles> {
    const scripted = await this.#script(subject);
    const placement =
      "skipped" in scripted
        ? scripted
        : await this.#onServer((setting) => place(new Puppet(scripted, setting)));
    if ("skipped" in placement)
      throw new ConformError(`${subject.id} cannot run on mlx-lm: ${placement.skipped}`);
    return listReproFiles(placement, this.args, mode);
  }

  async close(): Promise<void> {
    this.servers.users.delete(this);
    if (this.servers.users.size === 0) await this.pool.close(this.servers);
  }

  #onServer<T>(task: (setting: PuppetSetting) => Promise<T>): Promise<T> {
    const timeoutMs = (this.request.options.timeout ?? DEFAULT_TIMEOUT_S) * 1000;
    return this.pool.run(this.servers, null, async (slot) =>
      task({ server: await slot.server(), timeoutMs, parser: this.#parser }),
    );
  }

  #streams({ onlyUpTo }: Subject): boolean {
    return (this.request.options.stream ?? true) && onlyUpTo !== "whole";
  }

  async #script(subject: Subject): Promise<ScriptedCase | Skipped> {
    const { formats, own, options } = this.request;
    if (subject.output === undefined && subject.needsOutput) return noOutput(subject);
    if (!this.#templates.fits(subject)) return OTHER_FORMAT;
    const template = needsLlamaFlags(subject) ?? (await findTemplateToRun(subject, this.#templates));
    if (typeof template !== "string") return template;

    const format = recogniseFormat(subject, formats, template);
    const vocabulary = endingWith(vocabularyFor(format, template, own?.model), subject.endToken);
    const config = { format, template, serverArgs: this.args, vocabulary };
    if (subject.output === undefined) return answeringPlainly({ subject, config });
    // The server finds a stop string only in the tokens that it would itself cut the string into.
    const mayCut = this.#streams(subject) && !subject.onlyUpTo && subject.request.stop === undefined;
    const { cuts = 1, seed = 1 } = options;
    const scripted = buildScriptedCase(subject, subject.output, config, { cuts: mayCut ? cuts : 0, seed });
    return hasThinking(scripted) && !templateHasThinking(format, template)
      ? { skipped: "The output has thinking, and this template has none." }
      : scripted;
  }
}

export function shareServers(jobs = Math.min(availableParallelism(), MAX_DEFAULT_JOBS)): CreateEngineTarget {
  const pool = new Pool<null, MlxServer>({ jobs, spare: 1, worthAnotherServer: WORTH_ANOTHER_SERVER });
  const byCommand = new Map<string, Servers>();
  return (request) => {
    const { location, label, options } = request;
    const args = mlxFlags.edit(sortFlags(options.serverArgs ?? []).passed, ["--model"]);
    const command = JSON.stringify([location, ...args]);
    const servers: Servers = byCommand.get(command) ?? {
      users: new Set(),
      start(_plan, signal) {
        options.onProgress?.(`Starting ${label}`);
        return MlxServer.start(location, args, signal);
      },
    };
    byCommand.set(command, servers);
    return { target: new MlxTarget(request, args, pool, servers) };
  };
}
