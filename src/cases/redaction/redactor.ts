// Masks secrets, each by one placeholder wherever it stands, so that output and expectation still agree.
// All that conform writes to be shared passes through here.
import { unescape as unescapeUrl } from "node:querystring";
import { LRUCache } from "lru-cache";
import { exactNumber } from "../../util/json-spelling.js";
import { asOwnWord, isEverydayWord, isStandInKey } from "../../util/plain-keys.js";
import { remember } from "../../util/remember.js";
import { anyOf, unicodeEscape } from "../../util/text.js";
import { listCommandSecrets } from "./command-secrets.js";
import { LEAST_PIECE, PieceIndex } from "./piece-index.js";
import { homePlaceholderFor, placeholderFor } from "./placeholders.js";
import { findSecrets, HOME, homeFolders, looksRandom, type Secret, type Sighting } from "./secrets.js";

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
/** The ways in which JSON's writers escape a text. */
const ESCAPINGS: ((text: string) => string)[] = [
  inJson,
  (text) => inJson(text).replaceAll("/", "\\/"),
  (text) => inJson(text).replace(/[^ -~]/g, unicodeEscape),
  (text) => inJson(text).replace(/[&<>]/g, unicodeEscape),
  (text) => inJson(text).replace(/[&<>']/g, unicodeEscape),
];
/** As a text stands plain, in JSON, and in JSON inside JSON. */
const SPELLINGS = [
  (text: string) => text,
  ...ESCAPINGS.flatMap((escaped) => [escaped, (text: string) => inJson(escaped(text))]),
];

/** The variables from which conform, or a server that it starts, takes a key. */
const KEY_VARIABLES = [
  "CONFORM_API_KEY",
  "LLAMA_API_KEY",
  "VLLM_API_KEY",
  "HF_TOKEN",
  "HUGGING_FACE_HUB_TOKEN",
];
/** A key that is an everyday word is masked only where a line speaks of keys. A count of tokens does not. */
const SPEAKS_OF_KEYS = /key|token(?!s)|passw|secret|bearer|authori|credential|-hft/i;
const NEARBY = 40;
const LOGIN_IN_URL = /:\/\/([^\s/:@]*:[^\s/]+)@/g;

/** An agent repeats its history in every request, and each text of it is searched and masked once. */
const REMEMBERED_CHARACTERS = 8e6;
const LEAST_REMEMBERED = 256;

const createTextCache = <Value extends {}>() =>
  new LRUCache<string, Value>({ maxSize: REMEMBERED_CHARACTERS, sizeCalculation: (_, text) => text.length });

const LEAST_SECRET_NUMBER = 10 ** (LEAST_PIECE - 1);
/** As in `-pa`, a password of one letter for mysql. */
const LEAST_MASKED = 3;

type Members = Record<string | symbol, unknown>;

export class Redactor {
  /** By the secret's own text. */
  readonly #placeholders = new Map<string, string>();
  readonly #people = new Map<string, string>();
  readonly #anywhere = new PieceIndex();
  /** By the secret with what stands around it. */
  readonly #inPlace = new Map<string, string>();
  readonly #plainKeys = new Map<string, string>();
  #patterns: { inPlace: RegExp; plainKeys: RegExp } | undefined;
  readonly #searched = createTextCache<true>();
  /** Emptied whenever there is more to mask. */
  readonly #masked = createTextCache<string>();

  /** Until it has learnt of something, `redact` changes nothing. */
  get isEmpty(): boolean {
    return this.#placeholders.size + this.#people.size === 0;
  }

  /** Learns the secrets in a value. Returns those that are new, each with the first place where it stands. */
  async learn(value: unknown): Promise<Sighting[]> {
    const sightings = await findSecrets(value, (text) => this.#isNew(text));
    return sightings.filter((secret) => this.#add(secret));
  }

  /** For our own sentences, in which a "token" is the model's. */
  learnHomes(text: string): void {
    for (const home of homeFolders(text)) this.#add(home);
  }

  /** Learns the keys on a command line, where even a plain word can be one. */
  async learnCommand(words: readonly string[]): Promise<void> {
    for (const { secret } of await listCommandSecrets(words)) this.#addKey(secret);
    for (const word of words) this.learnHomes(word);
    // The server gets an address's password in a header, and may repeat that.
    for (const [, login = ""] of words.join(" ").matchAll(LOGIN_IN_URL))
      this.#addKey(Buffer.from(unescapeUrl(login)).toString("base64"));
  }

  /** Learns the keys that a server may get from us, and repeat in an error. */
  learnEnvironment(): void {
    for (const name of KEY_VARIABLES) this.#addKey(process.env[name] ?? "");
  }

  /** The value with all that was learnt masked, in keys too. What holds no secret is not copied. */
  redact<T>(value: T): T {
    return this.isEmpty ? value : (this.#inValue(value) as T);
  }

  #isNew(text: string): boolean {
    if (text.length < LEAST_REMEMBERED) return true;
    if (this.#searched.get(text)) return false;
    this.#searched.set(text, true);
    return true;
  }

  #placeholderOf(text: string, isHome = false): string {
    const [known, make] = isHome ? [this.#people, homePlaceholderFor] : [this.#placeholders, placeholderFor];
    return remember(known, text, () => make(text, known.size + 1));
  }

  /** Returns whether it is new. */
  #add({ kind, before, text: found, after = "", onlyInPlace }: Secret): boolean {
    const text = found.replace(/….*/s, "");
    const needsPlace = onlyInPlace || text.length < LEAST_PIECE;
    // It may be a known secret as JSON spells it or a quote cuts it, which must keep that secret's placeholder.
    if (needsPlace ? this.#inPlace.has(before + text + after) : this.#anywhere.covers(text)) return false;
    if (text === "" || (needsPlace && before === "")) return false;
    const isNew = !(kind === HOME ? this.#people : this.#placeholders).has(text);
    const placeholder = this.#placeholderOf(text, kind === HOME);
    for (const spelt of SPELLINGS)
      if (needsPlace) this.#inPlace.set(spelt(before + text + after), spelt(before + placeholder + after));
      else this.#anywhere.set(spelt(text), spelt(placeholder));
    if (needsPlace) this.#patterns = undefined;
    this.#masked.clear();
    return isNew;
  }

  #addKey(keys: string): void {
    for (const key of keys.split(",").filter(Boolean)) {
      if (looksRandom(key)) {
        const prefix = /^[a-z]{2}[-_](?=.{16})/.exec(key)?.[0] ?? "";
        this.#add({ kind: "a key", before: prefix, text: key.slice(prefix.length) });
      } else if (!isStandInKey(key)) {
        for (const spelt of SPELLINGS) this.#plainKeys.set(spelt(key), spelt(this.#placeholderOf(key)));
        this.#patterns = undefined;
        this.#masked.clear();
      }
    }
  }

  #inText(text: string): string {
    if (text.length < LEAST_MASKED) return text;
    if (text.length < LEAST_REMEMBERED) return this.#maskText(text);
    return remember(this.#masked, text, () => this.#maskText(text));
  }

  #maskText(text: string): string {
    this.#patterns ??= {
      inPlace: new RegExp(`(?:${anyOf([...this.#inPlace.keys()])})(?:(?<=@)|(?![\\p{L}\\p{N}_]))`, "gu"),
      plainKeys: new RegExp(asOwnWord([...this.#plainKeys.keys()]), "g"),
    };
    let masked = this.#anywhere.replaceIn(text);
    if (this.#inPlace.size > 0)
      masked = masked.replace(this.#patterns.inPlace, (found) => this.#inPlace.get(found) ?? found);
    if (this.#plainKeys.size === 0) return masked;
    return masked.replace(this.#patterns.plainKeys, (key, at: number) => {
      const end = at + key.length;
      const nearby = `${text.slice(Math.max(0, at - NEARBY), at)} ${text.slice(end, end + NEARBY)}`;
      const isOrdinaryText = isEverydayWord(key) && !SPEAKS_OF_KEYS.test(nearby);
      return isOrdinaryText ? key : (this.#plainKeys.get(key) ?? key);
    });
  }

  #inNumber(number: number | bigint): number | bigint {
    const digits = number >= LEAST_SECRET_NUMBER && this.#placeholders.get(String(number));
    return digits && /^\d+$/.test(digits) ? exactNumber(digits) : number;
  }

  #inValue(value: unknown): unknown {
    if (typeof value === "string") return this.#inText(value);
    if (typeof value === "number" || typeof value === "bigint") return this.#inNumber(value);
    if (typeof value !== "object" || value === null) return value;
    if (!Array.isArray(value)) return this.#inObject(value as Members);
    const items = value.map((item) => this.#inValue(item));
    return items.every((item, at) => item === value[at]) ? value : items;
  }

  #inObject(object: Members): Members {
    const keys = Object.keys(object);
    let changed: Map<string, [string, unknown]> | undefined;
    for (const key of keys) {
      // A word such as `reason` may be a user's key, and must still name that member.
      const maskedKey = this.#plainKeys.has(key) ? key : this.#inText(key);
      const item = this.#inValue(object[key]);
      if (maskedKey !== key || item !== object[key])
        changed = (changed ?? new Map()).set(key, [maskedKey, item]);
    }
    if (!changed) return object;
    // The spelling of its numbers is kept under a symbol.
    const members = [...keys, ...Object.getOwnPropertySymbols(object)];
    return Object.fromEntries(members.map((key) => changed.get(key as string) ?? [key, object[key]]));
  }
}
