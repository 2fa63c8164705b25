// `--client`: the requests of an agent, from its profile or from a recording of it.

import { existsSync } from "node:fs";
import { pickProfileRequests } from "../cases/profiles/recorded.js";
import { CLIENTS, isImageTurn } from "../core/clients.js";
import { type Given, list, named } from "../core/option-kinds.js";
import { ignore, labelled, type Warn } from "../core/options.js";
import type { Subject } from "../core/subject.js";
import type { ReplayEngine } from "../engines/registry.js";
import type { Registry } from "../formats/registry.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { HOW_TO_CHECK_ANY_AGENT } from "../traffic/refusals.js";
import { subjectOfExchange } from "../traffic/subject.js";
import { ConformError } from "../util/errors.js";
import { loadCases } from "./load-cases.js";
import { isAddress } from "./targets/engine-target.js";
import { listEngineFlags, namedEngines } from "./targets/named.js";
import type { TargetOptions } from "./targets/options.js";
import { readSetUp } from "./targets/set-up.js";

export const CLIENT_OPTIONS = {
  client: list(
    named(
      "an agent or a recording",
      `Run an agent's kinds of request: ${CLIENTS.join(", ")}, or a recording`,
    ),
  ),
};

export type ClientOptions = Given<typeof CLIENT_OPTIONS>;

const rendersPrompts = ({ replay }: ReplayEngine): boolean => !replay.onlyParses;

/** Without a template or a model, every request would only be skipped. */
function checkTargets(options: TargetOptions): void {
  const engines = namedEngines(options).filter(rendersPrompts);
  if (engines.length === 0 && !options.server?.length)
    throw new ConformError(
      `--client needs --server URL, or your template or model with ${listEngineFlags(rendersPrompts)}`,
    );
  for (const { replay } of engines) {
    // A server that is already running has its own template.
    if (options[replay.option]?.every((option) => isAddress(labelled(option).value))) continue;
    if (!replay.sortFlags && options.model === undefined)
      throw new ConformError(`--client with --${replay.flag} needs your model: --model NAME`);
    if (replay.sortFlags && readSetUp(options).templateSource === undefined)
      throw new ConformError(
        `--client with --${replay.flag} needs your template: --template or --model-file`,
      );
  }
}

export async function loadRecordedProfile(path: string, formats: Registry, warn: Warn): Promise<Subject[]> {
  if (!existsSync(path))
    throw new ConformError(
      `--client takes ${CLIENTS.join(", ")} or a recording, not "${path}". ${HOW_TO_CHECK_ANY_AGENT}`,
    );
  async function* exchanges(): AsyncGenerator<Subject> {
    for await (const [exchange, file] of readExchanges(findInputs([path]).recordings, warn))
      yield subjectOfExchange(exchange, file, formats);
  }
  const requests = await pickProfileRequests(exchanges());
  if (requests.length === 0) throw new ConformError(`--client: no recorded request was found in ${path}`);
  return requests;
}

export async function loadClients(
  options: ClientOptions & TargetOptions,
  formats: Registry,
): Promise<Subject[]> {
  const { client: names = [], warn = ignore } = options;
  if (names.length === 0) return [];
  checkTargets(options);
  // Loading the profiles writes out all their prompts and tools.
  const { listProfileFiles } = await import("../cases/profiles/files.js");
  const byId = new Map<string, Subject>();
  for (const name of names) {
    const known = CLIENTS.find((client) => client === name.toLowerCase());
    const subjects = known
      ? loadCases(listProfileFiles(known), formats)
      : await loadRecordedProfile(name, formats, warn);
    // An agent may be named twice. Two recordings of one name may not be taken for each other.
    for (const subject of subjects) {
      const twin = byId.get(subject.id);
      if (twin && twin.file !== subject.file)
        throw new ConformError(
          `--client: ${twin.file} and ${subject.file} have one name. Rename one of them`,
        );
      const excuse = isImageTurn(subject.id, known) ? "the agent also works without images" : undefined;
      byId.set(subject.id, { ...subject, excuse, needsRoom: true });
    }
  }
  return [...byId.values()];
}
