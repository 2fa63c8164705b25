import type { Profile } from "../../cases/profiles/profile.js";
import { asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import type { Transcript } from "./transcript.js";

/** Tells a transcript what a log's records say. It passes over those that it does not know. */
export interface LogReader {
  read(record: JsonObject): void;
  end?(): void;
}

export interface LogFormat {
  profile: Profile;
  /** Whether one of the first objects in a file shows it to be such a log. The object may be cut off. */
  recognises(object: JsonObject): boolean;
  /** The log is one JSON object with its records in this list. Otherwise each line is a record. */
  listName?: string;
  /** How the agent begins its answer to a call that it will not run. */
  rejections: { name: RegExp; arguments: RegExp };
  createReader(transcript: Transcript): LogReader;
}

export const textIn = (content: Json | undefined, key = "text"): string =>
  typeof content === "string"
    ? content
    : objectsIn(content)
        .map((part) => asString(part[key]))
        .join("");

/** Agents log 0 where the server gave no count. */
export function countOf(...counts: unknown[]): number | undefined {
  const total = counts.reduce<number>((sum, count) => sum + (typeof count === "number" ? count : 0), 0);
  return total > 0 ? total : undefined;
}
