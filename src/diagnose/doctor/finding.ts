// The doctor's front door: from an address, or from nothing at all, to one model on one running server.
import { PROFILES } from "../../cases/profiles/cases.js";
import type { Client } from "../../core/clients.js";
import { ignore } from "../../core/options.js";
import type { ChosenServer } from "../../engines/running.js";
import { ConformError } from "../../util/errors.js";
import { displayUrl, ROUTE_OUTSIDE_V1 } from "../../util/http.js";
import { isThisMachine } from "../../util/this-machine.js";
import { identifyAddress, readAddress } from "./finding/address.js";
import { type Choice, choose, findModel, listChoices } from "./finding/choice.js";
import type { ForeignCommand } from "./finding/foreign-command.js";
import { findAgents } from "./finding/installed-agents.js";
import { type Lead, listLeads, USUAL_PORTS } from "./finding/leads.js";
import { locate } from "./finding/local-server.js";
import { readyModel } from "./finding/ready-model.js";
import { type Silent, type Visited, visit } from "./finding/visit.js";
import { describeServer, listSources, writeDoctorCommand } from "./finding/wording.js";
import type { DoctorOptions } from "./options.js";
import { conformCommand } from "./own-program.js";

const OTHER_HOST = "is on another host, which may be a paid service";

export interface Found {
  running: ChosenServer;
  /** Undefined if they were not looked for. */
  installed?: Client[];
}

async function settle(at: Visited, name: string | undefined, options: DoctorOptions): Promise<ChosenServer> {
  const { server, model } = await readyModel(at, name, options);
  return { server, model, key: at.key, ...(await locate(server, model, at.process)) };
}

async function settleOneOf(
  at: Visited,
  clients: readonly string[],
  options: DoctorOptions,
): Promise<ChosenServer> {
  options.onProgress?.(`Found ${describeServer(at.server)}.`);
  const { model } = await choose(listChoices(at, options.model), clients, options);
  return settle(at, model, options);
}

/** An agent that is set up for this address has its key and its model's name. */
function visitTyped(url: URL, { signal }: DoctorOptions, namesRoute = false): Promise<Visited | Silent> {
  const leads = listLeads(findAgents(ignore), [], ignore);
  const { mentions = [] } = leads.find((lead) => identifyAddress(lead.url) === identifyAddress(url)) ?? {};
  return visit({ url, mentions }, { isTyped: true, namesRoute, signal });
}

const unreachable = ({ url, error }: Silent): ConformError =>
  new ConformError(
    `cannot reach the server at ${displayUrl(url)}: ${error}. Start it, or let conform doctor, with no address, look for it`,
  );

export async function findAtAddress(address: string, options: DoctorOptions): Promise<Found> {
  const at = await visitTyped(readAddress(address), options, ROUTE_OUTSIDE_V1.test(address));
  if (!at.server) throw unreachable(at);
  return { running: await settleOneOf(at, options.client ?? [], options) };
}

/** What answers on the command's port may have been started otherwise, so the user is told which one is checked. */
export async function findStartedBy({ runs, port }: ForeignCommand, options: DoctorOptions): Promise<Found> {
  const url = port === undefined ? undefined : readAddress(`:${port}`);
  const at = url && (await visitTyped(url, options));
  const { model, client = [] } = options;
  if (!at?.server) {
    const command = url ? writeDoctorCommand(url, { model, client }) : conformCommand("doctor");
    throw new ConformError(
      `doctor does not start ${runs}. Start your server with that command, and then run: ${command}`,
    );
  }
  options.warn?.(
    `doctor does not start ${runs}. It checks the server that is running on port ${port}, as that was started`,
  );
  return { running: await settleOneOf(at, client, options) };
}

function nothingFound(ports: readonly number[]): ConformError {
  const lines = [
    `no server is running${ports.length > 0 ? ` on this machine's ports ${ports.join(", ")}, or` : ""} where an agent's settings point. Start yours and run this again, or say where it is:`,
    `  ${conformCommand("doctor", "http://HOST:PORT")}`,
    "To check a set-up without starting it, give its command line:",
    `  ${conformCommand("doctor", "--", "llama-server", "-m", "model.gguf")}`,
  ];
  return new ConformError(lines.join("\n"));
}

/** With `--model`, the servers that list it. A server that takes any name comes second. */
function keepServing(servers: Visited[], model: string | undefined): Visited[] {
  const listing = servers.filter(({ server }) => model !== undefined && findModel(server.models, model));
  return listing.length > 0 ? listing : servers;
}

function describeSighting(at: Visited | Silent): string[] {
  if (at.server)
    return [
      `Found ${describeServer(at.server)}${at.mentions.length > 0 ? `, named in ${listSources(at)}` : ""}.`,
    ];
  return at.mentions.length > 0
    ? [`No server is at ${displayUrl(at.url)}, named in ${listSources(at)}: ${at.error}.`]
    : [];
}

const describeRemote = (lead: Lead): string =>
  `${displayUrl(lead.url)}, named in ${listSources(lead)}, ${OTHER_HOST}. It is checked only if you say so: ${writeDoctorCommand(lead.url)}`;

export async function findOnThisMachine(options: DoctorOptions): Promise<Found> {
  const { searchPort: ports = USUAL_PORTS, onProgress: say = ignore, warn = ignore, signal } = options;
  const agents = findAgents(warn);
  const installed = agents.filter(({ isInstalled }) => isInstalled).map(({ client }) => client);
  const leads = listLeads(agents, ports, warn);
  const remote = leads.filter(({ url }) => !isThisMachine(url));
  const sightings = await Promise.all(
    leads.filter((lead) => !remote.includes(lead)).map((lead) => visit(lead, { isTyped: false, signal })),
  );
  const titles = installed.map((client) => PROFILES[client].title);
  say(titles.length > 0 ? `Found ${titles.join(", ")}.` : "Found no agent that conform knows.");
  for (const line of [...sightings.flatMap(describeSighting), ...remote.map(describeRemote)]) say(line);

  const servers = sightings.filter((at): at is Visited => at.server !== undefined);
  // An idle server that has no model, such as a forgotten service, is no rival to one that has.
  const inUse = servers.filter(
    ({ server, mentions }) => server.state !== "ready" || server.models.length + mentions.length > 0,
  );
  const choices: Choice[] = [
    ...keepServing(inUse.length > 0 ? inUse : servers, options.model).flatMap((at) =>
      listChoices(at, options.model),
    ),
    ...remote.map((at) => ({ at, model: options.model, doubt: OTHER_HOST })),
  ];
  if (choices.length === 0) throw nothingFound(ports);
  const clients = options.client ?? installed;
  const { at, model } = await choose(choices, clients, options);
  if (at.server) return { running: await settle(at, model, options), installed };
  const allowed = await visit(at, { isTyped: false, signal });
  if (!allowed.server) throw unreachable(allowed);
  return { running: await settleOneOf(allowed, clients, options), installed };
}
