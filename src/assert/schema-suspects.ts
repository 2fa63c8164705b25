// The parts of a request that are likely to have kept a server from making its grammar.
import type { Culprit } from "../core/culprit.js";
import { type Json, stringifyJson } from "../util/json.js";
import { clip } from "../util/text.js";
import { readAnswerFormat } from "./answer-format.js";
import type { RuleContext } from "./rule-context.js";
import { holdsSchemas, listToolSchemas } from "./schema-nodes.js";

const LONGEST_KEYWORD = 60;
/** A shorter value can be in an error by chance. */
const SHORTEST_QUOTED = 4;
/** The highest of an engine's ratings, and one above it. */
const KNOWN_TO_BREAK = 2;
const QUOTED_IN_ERROR = 3;

export function keywordCulprit(
  tool: string,
  nodePath: string,
  name: string,
  value: Json | undefined,
): Culprit {
  const keyword = clip(`"${name}":${stringifyJson(value)}`, LONGEST_KEYWORD);
  return { path: `${nodePath}.${name}`, label: `${keyword} in ${tool}`, tool, keyword };
}

function rateKeywords({ subject, observed }: RuleContext, said: string): [Culprit, number][] {
  const { engine, template } = observed;
  return listToolSchemas(subject.native ?? subject.request).flatMap(({ tool, ...node }) =>
    Object.entries(node.schema)
      .filter(([name]) => !holdsSchemas(name))
      .map(([name, value]): [Culprit, number] => {
        const isQuotable = (name === "pattern" || name === "$ref") && String(value).length >= SHORTEST_QUOTED;
        const rating =
          isQuotable && said.includes(String(value))
            ? QUOTED_IN_ERROR
            : (engine.rateKeyword?.({ name, value, depth: node.depth }, template) ?? 0);
        return [keywordCulprit(tool, node.path, name, value), rating];
      }),
  );
}

/** Only the likeliest are named, since each innocent one sends its reader the wrong way. */
export function findSchemaSuspects(context: RuleContext, said: string): Culprit[] {
  const rated = rateKeywords(context, said);
  const highest = rated.reduce((most, [, rating]) => Math.max(most, rating), 0);
  const hasFormat = readAnswerFormat(context.subject.request) !== undefined;
  if (hasFormat && highest < KNOWN_TO_BREAK)
    return ["tools", "response_format"].map((path) => ({ path, label: path }));
  return highest === 0 ? [] : rated.filter(([, rating]) => rating === highest).map(([culprit]) => culprit);
}
