// `--mlx PYTHON`: the unmodified mlx_lm.server of that Python, with the puppet as its model.

import { existsSync, statSync } from "node:fs";
import type { Observation, Skipped } from "../../../core/observation.js";
import type { EngineIdentity } from "../../../core/result.js";
import type { Subject } from "../../../core/subject.js";
import { recogniseFormat } from "../../../formats/subject-reading.js";
import { FEW_JOBS, readTimeoutMs, shouldStream } from "../../../puppet/run-options.js";
import { type ScriptedCase, scriptSubject, skipUnwritableThinking } from "../../../puppet/scripted-case.js";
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
import { remember } from "../../../util/remember.js";
import { type Launcher, type Lease, Pool } from "../../pool.js";
import { mlxFlags, sortFlags } from "../command.js";
import { readNamedParser } from "../set-up/model-files.js";
import { mlxTraits } from "../traits.js";
import { Puppet, type PuppetSetting } from "./puppet.js";
import { listReproFiles } from "./repro.js";
import { place, runScriptedCase } from "./run-case.js";
import { MlxServer } from "./server.js";

/** A start takes as long as this many cases. */
const WORTH_ANOTHER_SERVER = 20;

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
    readonly servers: Lease<null, MlxServer>,
  ) {
    const { label, options, formats, own } = request;
    this.label = label;
    this.ownTemplate = own?.text;
    this.#templates = new TemplateLibrary(formats, { folder: templatesFolder(options), own: own?.text });
    const folder = asFolder(sortFlags(options.serverArgs ?? []).modelFolder) ?? asFolder(options.template);
    this.#parser = folder && readNamedParser(folder);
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
    const streams = shouldStream(subject, this.request.options);
    const options = { streams, isUsersTemplate, serverArgs: this.args };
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

  close(): Promise<void> {
    return this.servers.close();
  }

  #onServer<T>(task: (setting: PuppetSetting) => Promise<T>): Promise<T> {
    const timeoutMs = readTimeoutMs(this.request.options);
    return this.servers.run(null, async (slot) =>
      task({ server: await slot.server(), timeoutMs, parser: this.#parser }),
    );
  }

  async #script(subject: Subject): Promise<ScriptedCase | Skipped> {
    const { formats, own, options } = this.request;
    if (subject.output === undefined && subject.needsOutput) return noOutput(subject);
    if (!this.#templates.fits(subject)) return OTHER_FORMAT;
    const template = needsLlamaFlags(subject) ?? (await findTemplateToRun(subject, this.#templates));
    if (typeof template !== "string") return template;

    const format = recogniseFormat(subject, formats, template);
    const config = { format, template, serverArgs: this.args, model: own?.model };
    // The server finds a stop string only in the tokens that it would itself cut the string into.
    const cuts = subject.request.stop === undefined ? (options.cuts ?? 1) : 0;
    const scripted = scriptSubject(subject, config, { ...options, cuts });
    return (subject.output !== undefined && skipUnwritableThinking(scripted)) || scripted;
  }
}

/** Each request brings its model, so the targets of one Python with one set of flags can use the same servers. */
export function shareServers(jobs = FEW_JOBS): CreateEngineTarget {
  const pool = new Pool<null, MlxServer>({ jobs, spare: 1, worthAnotherServer: WORTH_ANOTHER_SERVER });
  const byCommand = new Map<string, Launcher<null, MlxServer>>();
  return (request) => {
    const { location, label, options } = request;
    const args = mlxFlags.edit(sortFlags(options.serverArgs ?? []).passed, ["--model"]);
    const command = JSON.stringify([location, ...args]);
    const launcher = remember(byCommand, command, () => ({
      start(_plan, signal) {
        options.onProgress?.(`Starting ${label}`);
        return MlxServer.start(location, args, signal);
      },
    }));
    return { target: new MlxTarget(request, args, pool.lease(launcher)) };
  };
}
