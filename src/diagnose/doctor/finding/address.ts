// Addresses as people type them, and as agents' settings hold them.
import { existsSync } from "node:fs";
import { displayUrl, serverUrl, withoutRoute } from "../../../util/http.js";

const ADDRESS = /^(?:https?:\/\/|(?:[\w.-]*|\[[\da-f:]+\]):\d+(?:\/|$)|localhost$)/i;
const ROUTE =
  /(?:\/v1\/(?:messages(?:\/count_tokens)?|responses|completions|models)|\/api\/(?:chat|generate|tags|version)|\/props|\/health)\/*$/i;

/** A file of that name comes first. */
export const isAddressWord = (word: string): boolean => ADDRESS.test(word) && !existsSync(word);

/** With or without its scheme, `/v1` or a whole route. `:8080` is on this machine. */
export function readAddress(address: string): URL {
  const url = withoutRoute(serverUrl(address.trim().replace(/^:(?=\d)/, "127.0.0.1:")));
  url.pathname = url.pathname.replace(ROUTE, "");
  url.hash = "";
  url.search = "";
  // A server prints the address that it listens on, and Windows cannot connect to that one.
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  return url;
}

/** The same for each spelling of one address. */
export function identifyAddress(url: URL): string {
  const spelt = new URL(url);
  if (spelt.hostname === "localhost") spelt.hostname = "127.0.0.1";
  return displayUrl(spelt);
}
