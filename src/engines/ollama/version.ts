import { type HttpClient, jsonBody } from "../../util/http.js";
import { asString } from "../../util/json.js";

/** The first version that lists tokens. It can also show a prompt. */
export const SHOWS_EVIDENCE_FROM = "0.12.11";

/** Undefined unless the server says it as Ollama does. */
export async function fetchVersion(client: HttpClient): Promise<string | undefined> {
  return asString(jsonBody(await client.get("/api/version"))?.version) || undefined;
}

/** A build from source calls itself 0.0.0, and is taken for a new one. */
export const isBefore = (version: string, other: string): boolean =>
  version !== "0.0.0" && version.localeCompare(other, "en", { numeric: true }) < 0;
