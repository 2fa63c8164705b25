// How the doctor names what it has found.
import { flags } from "../../../core/options.js";
import type { ChosenServer, Place, RunningServer, ServedModel } from "../../../engines/running.js";
import { displayUrl } from "../../../util/http.js";
import { plural } from "../../../util/text.js";
import type { DoctorOptions } from "../options.js";
import { conformCommand } from "../own-program.js";
import type { Lead } from "./leads.js";

const MODELS_SHOWN = 12;

export const nameServer = ({ title, url }: RunningServer): string => `${title} at ${displayUrl(url)}`;

export const listSources = ({ mentions }: Lead): string =>
  [...new Set(mentions.map(({ source }) => source))].join(" and ");

export function listNames(models: readonly ServedModel[]): string {
  const names = models.slice(0, MODELS_SHOWN).map(({ id }) => id);
  return names.join(", ") + (models.length > names.length ? ` and ${models.length - names.length} more` : "");
}

function describeModels(models: readonly ServedModel[]): string {
  const [only] = models;
  if (!only) return "no model";
  if (models.length > 1) return plural(models.length, "model");
  return only.contextSize === undefined ? only.id : `${only.id} and a context of ${only.contextSize} tokens`;
}

export function describeServer({ title, version, url, state, models }: RunningServer): string {
  const rest = {
    ready: `with ${describeModels(models)}`,
    loading: "which is still loading",
    "key-refused": "which asks for a key",
  };
  return `${[title, version].filter(Boolean).join(" ")} at ${displayUrl(url)}, ${rest[state]}`;
}

function describePlace(place: Place): string {
  switch (place.kind) {
    case "process":
      return `process ${place.pid}`;
    case "systemd":
      return place.unit;
    case "container":
      return place.id ? `container ${place.id}` : "a container";
    case "app":
      return `the ${place.name} app`;
    default:
      return place.file ?? `the ${place.kind}'s settings`;
  }
}

export function writeDoctorCommand(
  url: URL,
  {
    model,
    client,
    listen,
    addressOnly,
  }: Pick<DoctorOptions, "model" | "client" | "listen" | "addressOnly"> = {},
): string {
  const switches = [...(listen ? ["--listen"] : []), ...(addressOnly ? ["--address-only"] : [])];
  return conformCommand("doctor", displayUrl(url), ...flags({ model, client }), ...switches);
}

export function describeLocalCheck({ server, model, place, process }: ChosenServer): string {
  const context = model.contextSize === undefined ? "" : `, with its context of ${model.contextSize} tokens`;
  const unread = process && !process.variables ? " The variables of its process could not be read." : "";
  return `This is the set-up of ${model.id} on ${nameServer(server)}${place ? ` (${describePlace(place)})` : ""}${context}. Its program was run with scripted output, so how well the model calls tools was not checked. --address-only asks the model.${unread}`;
}
