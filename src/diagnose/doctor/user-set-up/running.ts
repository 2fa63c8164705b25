// A running server is checked on its own program where that is on this machine, and else from outside.

import { CLIENTS } from "../../../core/clients.js";
import { ignore, labelled } from "../../../core/options.js";
import { genericEngine } from "../../../engines/generic.js";
import type { Program } from "../../../engines/program.js";
import type { ChosenServer } from "../../../engines/running.js";
import { ConformError } from "../../../util/errors.js";
import { displayUrl } from "../../../util/http.js";
import { canTry } from "../agent-choice.js";
import { findLocalCommand, findLocalModelFile } from "../finding/local-server.js";
import { describeLocalCheck } from "../finding/wording.js";
import { type Found, findAtAddress } from "../finding.js";
import type { DoctorOptions } from "../options.js";
import { LiveServer } from "../set-up.js";
import { namesPrograms, openNamedPrograms, openProgram } from "./programs.js";
import { readSetUpOf, type UserSetUp } from "./settings.js";

const LIVE_BESIDE_PUPPET =
  "the server's program is not at hand, and a live model and the puppet cannot be compared. Give either its address, or binaries to try";

function toLiveServer(option: string, options: DoctorOptions, running: ChosenServer): Program {
  const { url } = running.server;
  return new LiveServer({
    engine: genericEngine,
    location: url.href,
    label: labelled(option).label ?? displayUrl(url),
    options,
    running,
  });
}

/** The server's own program, as if the user had typed its command line. Undefined if that is not on this machine. */
async function readLocalSetUp(running: ChosenServer, options: DoctorOptions): Promise<UserSetUp | undefined> {
  const { engine } = running.server;
  const words = await findLocalCommand(running);
  const command = words && (await engine.loadPrograms?.())?.splitCommand?.(words);
  if (!command && running.process && !running.process.container)
    throw new ConformError(`that of process ${running.process.pid} is another user's, or is no longer there`);
  if (!command) return undefined;
  const withModel = { ...options, modelFile: findLocalModelFile(running) };
  const [own] = await openProgram(engine, { value: command.location }, withModel, running);
  if (!own) return undefined;
  const build = running.model.version ?? running.server.version;
  if (running.process?.isOwn === false && own.isBuild(build ?? "") === false)
    throw new ConformError(`${own.label}, on your PATH, is not known to be the build that is running`);
  const user = await readSetUpOf([own, ...(await openNamedPrograms(withModel))], command, options);
  if (user.setUp.template === undefined && !options.paths?.length)
    throw new ConformError(`it is not known how ${running.model.id} writes its calls`);
  return { ...user, notes: [describeLocalCheck(running), ...user.notes] };
}

/** `address` is the value of `--server`, which may have a label. */
export async function readRunningSetUp(
  found: Found,
  given: DoctorOptions,
  address?: string,
): Promise<UserSetUp> {
  const { running, installed } = found;
  const { warn = ignore, addressOnly, paths = [] } = given;
  const options = { ...given, model: running.model.id };
  // Cases at a named address are meant for its model.
  const triesProgram = !addressOnly && (address === undefined || paths.length === 0 || namesPrograms(given));
  const local = triesProgram
    ? await readLocalSetUp(running, options).catch((error) => {
        if (!(error instanceof ConformError) || namesPrograms(given)) throw error;
        warn(`the server is checked from outside, since its program could not be used: ${error.message}`);
      })
    : undefined;
  // Some programs replay only some APIs. The running server answers all that it has.
  const agents = CLIENTS.filter((client) => (options.client ?? installed)?.includes(client));
  if (local && (namesPrograms(given) || agents.every((agent) => canTry(agent, local))))
    return { ...local, installed };
  if (namesPrograms(given)) throw new ConformError(LIVE_BESIDE_PUPPET);
  const live = toLiveServer(address ?? running.server.url.href, options, running);
  return { ...(await readSetUpOf([live], { args: [] }, options)), installed };
}

export async function readAddressedSetUp(
  address: string,
  others: string[],
  options: DoctorOptions,
): Promise<UserSetUp> {
  if (others.length > 0 && namesPrograms(options)) throw new ConformError(LIVE_BESIDE_PUPPET);
  const found = await findAtAddress(labelled(address).value, options);
  if (others.length === 0) return readRunningSetUp(found, options, address);
  const user = await readRunningSetUp(found, { ...options, addressOnly: true }, address);
  for (const other of others) {
    const { running } = await findAtAddress(labelled(other).value, options);
    user.servers.push(toLiveServer(other, { ...options, model: running.model.id }, running));
  }
  return user;
}
