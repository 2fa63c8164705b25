// What the kinds of repair share.
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { RuleContext } from "../../assert/rule-context.js";
import type { Repair } from "../../core/exchange.js";
import type { Reply, ToolCall } from "../../core/reply.js";
import type { Format } from "../../formats/format.js";
import { tryParseJson } from "../../util/json.js";

export interface RepairContext extends RuleContext {
  /** The server or the user has told us the model's format. Otherwise `format` is at most a guess from the output. */
  formatIsKnown: boolean;
}

export interface Decision {
  repair: Repair;
  /** What the client gets. */
  reply: Reply;
}

/** The openers that an answer does not hold by chance, as it may hold JSON or a Python prompt. */
export const listMarkedOpeners = ({ callOpeners, weakOpeners = [] }: Format): string[] =>
  callOpeners.filter((opener) => opener.startsWith("<") || !weakOpeners.includes(opener));

export const isSameCall = (a: ToolCall, b: ToolCall): boolean =>
  a.name === b.name && isDeepStrictEqual(tryParseJson(a.arguments), tryParseJson(b.arguments));

/** Nine letters and digits, since Mistral's templates refuse any other id. */
const makeId = (): string => randomBytes(5).toString("hex").slice(1);

/** A call that the server gave keeps its id. */
export const withIds = (calls: ToolCall[], served: ToolCall[]): ToolCall[] =>
  calls.map((call, index) => ({ ...call, id: served[index]?.id ?? makeId() }));
