// Replaces secrets, each by one stand-in wherever it stands, so that output and expectation still agree.
import { anyOf } from "../../util/text.js";
import { findSecrets, HOME, type Secret, type Sighting } from "./secrets.js";

/** A token limit or a clipped quote can end inside a secret. A shorter start than this gives little away. */
const LEAST_START = 6;

/** Of the same length and alphabet, since a schema may ask for both. */
function standInFor({ text }: Secret, number: number): string {
  const digits = String(number);
  const fill = (filler: string): string => digits.padStart(Math.max(text.length, digits.length + 5), filler);
  if (/^\d+$/.test(text)) return `1${fill("0").slice(1)}`;
  return fill(/^[\da-f]+$/i.test(text) ? "0" : /[a-z]/.test(text) ? "x" : "X");
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
/** As a text stands plain, in JSON, and in JSON inside JSON. */
const SPELLINGS: ((text: string) => string)[] = [
  (text) => text,
  inJson,
  (text) => inJson(inJson(text)),
  (text) => inJson(text).replaceAll("/", "\\/"),
  (text) =>
    inJson(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
];

/** Replaces the start of a secret with which the text ends. */
export function withoutCutSecret(text: string, standIns: ReadonlyMap<string, string>): string {
  for (const [secret, standIn] of standIns) {
    const at = text.indexOf(secret.slice(0, LEAST_START), text.length - secret.length);
    if (at >= 0 && secret.startsWith(text.slice(at)))
      return text.slice(0, at) + standIn.slice(0, text.length - at);
  }
  return text;
}

export class Redactor {
  /** By the secret's own text. */
  readonly #standIns = new Map<string, string>();
  readonly #secrets = new Map<string, string>();
  readonly #homes = new Map<string, string>();
  #people = 0;

  /** Learns the secrets in a value. Returns those that are new, each with the first place where it stands. */
  async learn(value: unknown): Promise<Sighting[]> {
    return (await findSecrets(value)).filter((secret) => {
      const { kind, before, text, after = "" } = secret;
      const table = kind === HOME ? this.#homes : this.#secrets;
      // It may be a known secret as it is spelt in JSON, which must keep that secret's stand-in.
      if (table.has(before + text + after)) return false;
      const key = `${kind === HOME} ${text}`;
      const known = this.#standIns.get(key);
      const standIn =
        known ??
        (kind === HOME
          ? `user${++this.#people > 1 ? this.#people : ""}`
          : standInFor(secret, this.#standIns.size + 1));
      this.#standIns.set(key, standIn);
      for (const spelt of SPELLINGS) table.set(spelt(before + text + after), spelt(before + standIn + after));
      return known === undefined;
    });
  }

  /** A copy with all that was learnt replaced, in keys too. */
  redact<T>(value: T): T {
    const pattern = new RegExp(
      `${anyOf([...this.#secrets.keys()])}|(?:${anyOf([...this.#homes.keys()])})(?![\\p{L}\\p{N}_])`,
      "gu",
    );
    const inText = (text: string): string =>
      text
        .replace(pattern, (found) => this.#secrets.get(found) ?? this.#homes.get(found) ?? found)
        .split("…")
        .map((part) => withoutCutSecret(part, this.#secrets))
        .join("…");
    const copy = (node: unknown): unknown => {
      if (typeof node === "string") return inText(node);
      if (typeof node !== "object" || node === null) return node;
      if (Array.isArray(node)) return node.map(copy);
      return Object.fromEntries(Object.entries(node).map(([key, item]) => [inText(key), copy(item)]));
    };
    return copy(value) as T;
  }
}
