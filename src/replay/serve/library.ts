import { decodeRequest } from "../../apis/body.js";
import { dialectOfRoute } from "../../apis/dialects.js";
import { diffValues, memberPath } from "../../assert/diff.js";
import type { Exchange, WireExchange } from "../../core/exchange.js";
import type { Difference } from "../../core/result.js";
import { identifyEngine } from "../../engines/registry.js";
import { asClientSaw } from "../../traffic/recording/client-view.js";
import { digestOf } from "../../util/digest.js";
import { asString, isObject, type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import { remember } from "../../util/remember.js";
import { type Answer, buildAnswer } from "./answer.js";
import { withoutChangingParts } from "./changing-parts.js";

export type Asked = Pick<WireExchange, "method" | "path" | "request">;

/** A request's members by path, each item of a list on its own. */
type Parts = Map<string, Json>;

export interface Miss {
  nearest?: string;
  /** `expected` is what was recorded. */
  differences: Difference[];
}

/** The same for values that differ only in the order of their keys. */
function canonical(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isObject(value)) return stringifyJson(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** The answers to one request, in the order of the recording. */
class Answers {
  readonly all: Answer[] = [];
  #given = 0;

  /** They are given in turn, and then the last one again. */
  next(): Answer | undefined {
    // That a client once hung up says nothing of the server, so a whole answer comes first.
    const whole = this.all.filter(({ abandoned }) => !abandoned);
    return whole[this.#given++] ?? whole.at(-1) ?? this.all.at(-1);
  }
}

export class Library {
  /** By the request without what changes from run to run. */
  readonly #byRequest = new Map<string, { parts: [string, Json][]; answers: Answers }>();
  /** By the request with those parts, which tell two recorded sessions of one task apart. */
  readonly #byExactRequest = new Map<string, Answers>();
  /** Requests repeat their history, so each part is kept once. */
  readonly #parts = new Map<string, [path: string, value: Json]>();
  readonly models = new Set<string>();
  props: JsonObject | undefined;
  /** By model: what an Ollama said of itself and of it. */
  readonly ollamaFacts = new Map<string, JsonObject>();
  size = 0;

  /** `ignored` are paths in a request that do not count, such as `user` or `messages[0].content`. */
  constructor(readonly ignored: readonly string[] = []) {}

  async add(recorded: Exchange): Promise<void> {
    const exchange = asClientSaw(recorded);
    // Such a reply was not kept as it was sent, and any other would be a lie.
    if (!exchange || exchange.oversized || exchange.unreadable) return;
    const body = decodeRequest(exchange.request);
    const parts = [...this.#partsOf(exchange, body && withoutChangingParts(body))].map((part) => {
      const key = digestOf(canonical(part));
      if (!this.#parts.has(key)) this.#parts.set(key, structuredClone(part));
      return [key, this.#parts.get(key) ?? part] as const;
    });
    const key = keyOf(parts.map(([partKey]) => partKey));
    const twins = remember(this.#byRequest, key, () => ({
      parts: parts.map(([, part]) => part),
      answers: new Answers(),
    }));
    const exactKey = keyOfParts(this.#partsOf(exchange, body));
    const exactTwins = remember(this.#byExactRequest, exactKey, () => new Answers());
    const answer = await buildAnswer(exchange, body ?? {});
    twins.answers.all.push(answer);
    exactTwins.all.push(answer);
    if (asString(body?.model)) this.models.add(asString(body?.model));
    const props = exchange.server?.props;
    if (identifyEngine(exchange).ownApi !== "ollama") this.props = props ?? this.props;
    else if (props) this.ollamaFacts.set(asString(body?.model), props);
    this.size++;
  }

  take(asked: Asked): Answer | Miss {
    const body = decodeRequest(asked.request);
    const parts = this.#partsOf(asked, body && withoutChangingParts(body));
    const exact = this.#byExactRequest.get(keyOfParts(this.#partsOf(asked, body)));
    const answers = exact ?? this.#byRequest.get(keyOfParts(parts))?.answers;
    return answers?.next() ?? this.#nearest(parts);
  }

  #nearest(parts: Parts): Miss {
    const known = new Set([...parts].map((part) => this.#parts.get(digestOf(canonical(part)))));
    let best: { distance: number; id?: string; parts: Parts } = { distance: Infinity, parts };
    for (const candidate of this.#byRequest.values()) {
      const equal = candidate.parts.filter((part) => known.has(part)).length;
      const shared = candidate.parts.filter(([path]) => parts.has(path)).length;
      // A part that one side lacks counts for more than one that has changed.
      const distance = shared - equal + 1.5 * (parts.size + candidate.parts.length - 2 * shared);
      if (distance > best.distance) continue;
      const next = { distance, id: candidate.answers.all[0]?.id, parts: new Map(candidate.parts) };
      if (distance < best.distance || agreement(next.parts, parts) > agreement(best.parts, parts))
        best = next;
    }
    return { nearest: best.id, differences: listDifferences(best.parts, parts) };
  }

  #partsOf({ method, path, request }: Asked, body: JsonObject | undefined): Parts {
    const parts: Parts = new Map([["(route)", `${method} ${dialectOfRoute(method, path)?.path ?? path}`]]);
    if (!body) return parts.set("(body)", digestOf(request.body));
    for (const [key, value = null] of Object.entries(this.#without("", body) as JsonObject)) {
      const name = memberPath("", key).replace(/^\./, "");
      if (!Array.isArray(value) || value.length === 0) parts.set(name, value);
      else for (const [index, item] of value.entries()) parts.set(`${name}[${index}]`, item);
    }
    return parts;
  }

  #without(path: string, value: Json): Json {
    if (!this.ignored.some((ignored) => ignored.startsWith(path))) return value;
    const kept = (inner: string, item: Json): Json[] =>
      this.ignored.includes(inner) ? [] : [this.#without(inner, item)];
    if (Array.isArray(value)) return value.map((item, index) => kept(`${path}[${index}]`, item)[0] ?? null);
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, item = null]) =>
        kept(memberPath(path, key).replace(/^\./, ""), item).map((rest) => [key, rest]),
      ),
    );
  }
}

const keyOf = (partKeys: string[]): string => digestOf(partKeys.sort().join());

const keyOfParts = (parts: Parts): string => keyOf([...parts].map((part) => digestOf(canonical(part))));

function listDifferences(recorded: Parts, asked: Parts): Difference[] {
  return [...new Set([...recorded.keys(), ...asked.keys()])].flatMap((path) =>
    diffValues(path, recorded.get(path), asked.get(path)),
  );
}

/** Among requests that are equally far: the one whose differences are fewest, and begin latest. */
function agreement(recorded: Parts, asked: Parts): number {
  return listDifferences(recorded, asked).reduce((sum, { offset = 0 }) => sum - 1 / (1 + offset), 0);
}
