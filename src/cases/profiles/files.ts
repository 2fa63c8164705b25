// The build writes each profile's cases as files, so that `minimize`, `bisect` and `export` take them like any other case.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CLIENTS, type Client } from "../../core/clients.js";
import { stringifyJson } from "../../util/json.js";
import { profileCases } from "./cases.js";

const FOLDER = fileURLToPath(new URL("../../../dist/profiles", import.meta.url));

const toPath = (id: string): string => join(FOLDER, `${id}.json`);

export const listProfileFiles = (client: Client): string[] =>
  profileCases(client).map(({ id }) => toPath(id));

export function writeProfileFiles(): void {
  for (const data of CLIENTS.flatMap(profileCases)) {
    mkdirSync(dirname(toPath(data.id)), { recursive: true });
    writeFileSync(toPath(data.id), `${stringifyJson(data, 2)}\n`);
  }
}
