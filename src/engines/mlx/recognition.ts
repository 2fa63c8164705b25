// Tells mlx_lm.server from other servers. It never says its name.
import { bodyText } from "../../apis/body.js";
import type { HttpClient } from "../../util/http.js";
import { asString, type Json } from "../../util/json.js";
import type { Transfer } from "../../util/wire.js";
import { MODELS_PATH, readObjects } from "../model-list.js";

/** The versions of mlx-lm and of MLX, then the system. */
const FINGERPRINT = /^(\d+\.\d+\.\d+)[\w.+]*-\d+\.\d+\.\d+[\w.+]*-(?:macOS|Linux|Windows)-/;
/** Inside a JSON string the quotes would be escaped, so a model's text cannot look like this. */
const FINGERPRINT_FIELD = /"system_fingerprint":\s*"([^"]*)"/;

export const readVersion = (fingerprint: Json | undefined): string | undefined =>
  FINGERPRINT.exec(asString(fingerprint))?.[1];

/** Any small server in Python names itself so. Only this one also allows every method and every header. */
function hasOwnHeaders({ response }: Transfer): boolean {
  const headers = response?.headers ?? {};
  const allowed = [headers["access-control-allow-methods"], headers["access-control-allow-headers"]];
  return (headers.server ?? "").startsWith("BaseHTTP/") && allowed.every((value) => value === "*");
}

export function recognises(transfer: Transfer): boolean {
  const { response } = transfer;
  if (!response) return false;
  if (response.status !== 200) return hasOwnHeaders(transfer);
  return readVersion(FINGERPRINT_FIELD.exec(bodyText(response) ?? "")?.[1]) !== undefined;
}

/** The ids of its models, or undefined for any other server. Without a hub's cache, it sends no list at all. */
export async function fetchModelIds(client: HttpClient): Promise<string[] | undefined> {
  const answer = await client.get(MODELS_PATH);
  const models = readObjects(answer, "data");
  const isOwnList = answer.response?.status === 200 && models.every(({ owned_by }) => owned_by === undefined);
  return isOwnList && hasOwnHeaders(answer) ? models.map(({ id }) => asString(id)) : undefined;
}
