// What the kinds of repair share.
import { randomBytes } from "node:crypto";
import type { RuleContext } from "../../assert/rule-context.js";
import type { Repair } from "../../core/exchange.js";
import type { Reply, ToolCall } from "../../core/reply.js";
import { alphanumeric } from "../../util/text.js";

export interface Decision {
  repair: Repair;
  /** What the client gets. */
  reply: Reply;
}

/** Whether a user's message or a tool's result holds this text. The model may then only be showing it. */
export function isCopied(text: string, { history }: RuleContext): boolean {
  const written = alphanumeric(text);
  return history.some(
    (message) => ["user", "tool"].includes(message.role) && alphanumeric(message.text).includes(written),
  );
}

/** Nine letters and digits, since Mistral's templates refuse any other id. */
const makeId = (): string => randomBytes(5).toString("hex").slice(1);

/** A call that the server gave keeps its id. */
export const withIds = (calls: ToolCall[], served: ToolCall[]): ToolCall[] =>
  calls.map((call, index) => ({ ...call, id: served[index]?.id ?? makeId() }));
