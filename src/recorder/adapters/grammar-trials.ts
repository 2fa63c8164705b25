import { LRUCache } from "lru-cache";
import { DIALECTS } from "../../apis/dialects.js";
import type { SchemaKeyword } from "../../core/engine-traits.js";
import { type Api, withoutAbsent } from "../../core/request.js";
import { digestOf } from "../../util/digest.js";
import { ConformError } from "../../util/errors.js";
import { findNeeded } from "../../util/halving.js";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import { listKeywords, type PlacedKeyword, relaxSchemas } from "./relax-schemas.js";
import { withTurns } from "./turns.js";

const MAX_TRIALS = 200;
const MAX_TOOL_SETS = 256;

/** The same search would end in the same way, so it is not made again. */
class TooManyTrials extends ConformError {}

export interface GrammarTester {
  /** Whether the server fails to make its grammar for this request. It throws where the reply does not tell. */
  breaks(request: JsonObject): Promise<boolean>;
  /** How likely a keyword is to be the cause. It only saves trials. */
  rate?(keyword: SchemaKeyword): number;
}

/** All that a grammar depends on, with as little as possible for the model to read and write. */
function buildTrial(api: Api, request: JsonObject): JsonObject {
  const { model, tool_choice, parallel_tool_calls, chat_template_kwargs } = request;
  const tools = blankDescriptions(request.tools);
  const settings = withoutAbsent({ model, tools, tool_choice, parallel_tool_calls, chat_template_kwargs });
  const limited = { ...settings, stream: false, [DIALECTS[api].edits.tokenLimitField]: 1 };
  return withTurns(api, limited, [{ role: "user", content: "Hello." }]);
}

function blankDescriptions(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => blankDescriptions(item) ?? null);
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, inner]) => [
    key,
    key === "description" && typeof inner === "string" ? "" : blankDescriptions(inner),
  ]);
  // The spread keeps how numbers were written, which may be what breaks the grammar.
  return { ...value, ...Object.fromEntries(members) };
}

/** The paths of a smallest set of keywords without which the server makes its grammar. */
async function findBreakingPaths(trial: JsonObject, tester: GrammarTester): Promise<Set<string>> {
  let trials = 0;
  async function worksWithout(keywords: readonly PlacedKeyword[]): Promise<boolean> {
    if (++trials > MAX_TRIALS) throw new TooManyTrials(`${MAX_TRIALS} trials did not find the keywords`);
    const paths = new Set(keywords.map(({ path }) => path));
    return !(await tester.breaks(relaxSchemas(trial, ({ path }) => paths.has(path)).request));
  }

  const all = listKeywords(trial);
  if (all.length === 0 || (await worksWithout([]))) return new Set();
  const suspects = all.filter((keyword) => (tester.rate?.(keyword) ?? 0) > 0);
  for (const candidates of [suspects, all])
    if (candidates.length > 0 && (await worksWithout(candidates)))
      return new Set((await findNeeded(candidates, worksWithout)).map(({ path }) => path));
  return new Set();
}

const identifyTrial = (trial: JsonObject): string => digestOf(stringifyJson(trial));

interface Search {
  done: Promise<void>;
  paths?: ReadonlySet<string>;
}

export class GrammarTrials {
  readonly #searches = new LRUCache<string, Search>({ max: MAX_TOOL_SETS });

  /** Requests with the same tools share one search. One that the server could not answer is made again. */
  learn(api: Api, request: JsonObject, tester: GrammarTester): Promise<void> {
    const trial = buildTrial(api, request);
    const key = identifyTrial(trial);
    const known = this.#searches.get(key);
    if (known) return known.done;
    const done: Promise<void> = findBreakingPaths(trial, tester).then(
      (paths) => void this.#searches.set(key, { done, paths }),
      (error) => {
        if (!(error instanceof TooManyTrials)) this.#searches.delete(key);
        throw error;
      },
    );
    this.#searches.set(key, { done });
    return done;
  }

  /** Empty until `learn` has had this request's tools. */
  breakingPaths(api: Api, request: JsonObject): ReadonlySet<string> {
    return this.#searches.get(identifyTrial(buildTrial(api, request)))?.paths ?? new Set();
  }
}
