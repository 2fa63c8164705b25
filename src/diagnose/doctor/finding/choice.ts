// Which model of which server is checked. The user is asked only where that is in doubt, or may cost them something.
import type { ServedModel } from "../../../engines/running.js";
import { ConformError } from "../../../util/errors.js";
import { groupBy } from "../../../util/group-by.js";
import { displayUrl } from "../../../util/http.js";
import type { DoctorOptions } from "../options.js";
import type { Lead } from "./leads.js";
import type { Visited } from "./visit.js";
import { listSources, nameServer, writeDoctorCommand } from "./wording.js";

const CHOICES_SHOWN = 20;

export interface Choice {
  /** A lead to another host has not been visited. */
  at: Visited | (Lead & { server?: undefined });
  model?: string;
  /** Why it takes a yes, as the rest of a sentence. */
  doubt?: string;
}

export function findModel(models: readonly ServedModel[], name: string): ServedModel | undefined {
  return models.find(({ id }) => id === name) ?? models.find(({ aliases }) => aliases?.includes(name));
}

function findDoubt(at: Visited, model: ServedModel | undefined, isNamed: boolean): string | undefined {
  if (model?.isRemote || at.isStrange) return "may be passed on to a paid service";
  return model?.state === "not-loaded" && !isNamed ? "is not in memory, and would be loaded" : undefined;
}

/** The models that are in use: those that the agents start with, and those in memory. If there is none, all. */
export function listChoices(at: Visited, wanted?: string): Choice[] {
  const { models, ignoresModelName } = at.server;
  if (ignoresModelName) return [{ at, model: models[0]?.id }];
  if (wanted !== undefined) return [{ at, model: wanted }];
  const named = at.mentions.flatMap(({ model }) => (model ? (findModel(models, model)?.id ?? model) : []));
  const loaded = models.filter(({ state }) => state === "loaded" || state === "loading").map(({ id }) => id);
  const inUse = [...new Set([...named, ...loaded])];
  if (inUse.length + models.length === 0) return [{ at }];
  return (inUse.length > 0 ? inUse : models.map(({ id }) => id)).map((model) => ({
    at,
    model,
    doubt: findDoubt(at, findModel(models, model), named.includes(model)),
  }));
}

function describeChoice({ at, model, doubt }: Choice): string {
  const server = at.server ? nameServer(at.server) : `${displayUrl(at.url)}, from ${listSources(at)}`;
  return `${model === undefined ? "" : `${model} on `}${server}${doubt ? ` (it ${doubt})` : ""}`;
}

/** A doubt has a line of its own, since zsh would take a comment that is pasted for arguments. */
function listCommands(choices: Choice[], clients: readonly string[]): string {
  const shown = choices
    .toSorted((a, b) => Number(Boolean(a.doubt)) - Number(Boolean(b.doubt)))
    .slice(0, CHOICES_SHOWN);
  const lines = [...groupBy(shown, ({ doubt = "" }) => doubt)].flatMap(([doubt, same]) => [
    ...(doubt ? [`${same.length > 1 ? "Each of these" : "This one"} ${doubt}:`] : []),
    ...same.map(({ at, model }) => `  ${writeDoctorCommand(at.url, { model, client: clients })}`),
  ]);
  const more = choices.length - shown.length;
  return [...lines, ...(more > 0 ? [`There are ${more} more. --model takes any of them.`] : [])].join("\n");
}

/** `clients` go into the commands that are listed. */
export async function choose(
  choices: Choice[],
  clients: readonly string[],
  options: DoctorOptions,
): Promise<Choice> {
  const sure = choices.filter(({ doubt }) => doubt === undefined);
  const [first] = choices;
  // A service that the user may pay for does not stand in the way of the one local server.
  const isPlain = sure.length === 1 && (choices.length === 1 || !options.choose);
  if (isPlain && sure[0]) return sure[0];
  if (first && choices.length === 1) {
    if (await options.confirm?.(`Check ${describeChoice(first)}?`)) return first;
    throw new ConformError(
      `nothing was checked, since that takes a yes. To check it, run:\n${listCommands(choices, clients)}`,
    );
  }
  const picked =
    choices[(await options.choose?.("Which one shall be checked?", choices.map(describeChoice))) ?? -1];
  if (picked) return picked;
  throw new ConformError(
    `nothing was checked, since there are several to choose from. Run one of these:\n${listCommands(choices, clients)}`,
  );
}
