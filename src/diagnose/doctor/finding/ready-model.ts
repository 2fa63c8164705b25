// Makes sure that the chosen model can be checked. What stands in the way is a fault of the set-up, with a next step.
import { DIALECTS } from "../../../apis/dialects.js";
import { inspectModel, inspectServer } from "../../../engines/inspect.js";
import { readState } from "../../../engines/model-list.js";
import type { RunningServer, ServedModel } from "../../../engines/running.js";
import { ConformError } from "../../../util/errors.js";
import { HttpClient, keyHeaders } from "../../../util/http.js";
import type { DoctorOptions } from "../options.js";
import { findModel } from "./choice.js";
import type { Visited } from "./visit.js";
import { listNames, listSources, nameServer, writeDoctorCommand } from "./wording.js";

const LOAD_TIMEOUT_S = 600;

const stillLoading = (subject: string): ConformError =>
  new ConformError(`${subject} is still loading. Wait until it is ready, and run this again`);

function keyRefused({ server, key }: Visited): ConformError {
  const fault = key === undefined ? "asks for a key" : "refuses the key";
  return new ConformError(
    `${nameServer(server)} ${fault}. Put its key in CONFORM_API_KEY, and run: ${writeDoctorCommand(server.url)}`,
  );
}

function noSuchModel(at: Visited, name: string, said: string): ConformError {
  const { server } = at;
  const mentions = at.mentions.filter(({ model }) => model === name);
  const askedBy = mentions.length > 0 ? `, the model in ${listSources({ ...at, mentions })}` : "";
  const next =
    server.models.length > 0
      ? `It has ${listNames(server.models)}. Name one of these${askedBy ? " there, or" : ""} with --model`
      : "Give it that model, or name another with --model";
  return new ConformError(
    `${nameServer(server)} does not serve ${name}${askedBy}. It says: ${said}\n${next}`,
  );
}

/** The shortest request that an agent could send. It loads the model, and shows whether the server takes its name. */
async function greet(at: Visited, name: string, { signal, timeout, onStep }: DoctorOptions): Promise<void> {
  const { server, key } = at;
  const isListed = findModel(server.models, name) !== undefined;
  onStep?.(
    isListed ? `Loading ${name}, to learn its context` : `Asking for ${name}, which the server does not list`,
  );
  const timeoutMs = (timeout ?? LOAD_TIMEOUT_S) * 1000;
  const client = new HttpClient(server.url, { headers: keyHeaders(key), signal, timeoutMs });
  const request = { model: name, messages: [{ role: "user", content: "Hi" }], max_tokens: 1 };
  const answer = await client.post("/v1/chat/completions", request);
  if (answer.response?.status === 200) return;
  if (readState(answer) === "key-refused") throw keyRefused(at);
  const said = DIALECTS.chat.decodeReply(answer, {}).attempt.failure?.message ?? answer.error ?? "nothing";
  if (!isListed) throw noSuchModel(at, name, said);
  throw new ConformError(
    `${nameServer(server)} could not load ${name}. It says: ${said}\nLoad the model there, and run this again`,
  );
}

/** `name` is undefined where the server has only one model, or lists none. */
export async function readyModel(
  at: Visited,
  name: string | undefined,
  options: DoctorOptions,
): Promise<{ server: RunningServer; model: ServedModel }> {
  const asking = { key: at.key, signal: options.signal };
  let { server } = at;
  if (server.state === "key-refused") throw keyRefused(at);
  if (server.state === "loading") throw stillLoading(nameServer(server));
  const [first] = server.models;
  if (server.ignoresModelName && first) return { server, model: first };
  if (name === undefined)
    throw new ConformError(
      `${nameServer(server)} lists no model. Check the address, give it a model, or name one that it serves: ${writeDoctorCommand(server.url, { model: "NAME" })}`,
    );

  const listed = findModel(server.models, name);
  if (listed?.state === "loading") throw stillLoading(`${name} on ${nameServer(server)}`);
  if (listed ? listed.state === "not-loaded" : server.models.length > 0 || server.version !== undefined) {
    await greet(at, name, options);
    server = (await inspectServer(server.url, asking)).server ?? server;
  }
  const sameButForCase = server.models.find(({ id, aliases = [] }) =>
    [id, ...aliases].some((each) => each.toLowerCase() === name.toLowerCase()),
  );
  const model = findModel(server.models, name) ?? sameButForCase;
  return { server, model: model ? await inspectModel(server, model, asking) : { id: name } };
}
