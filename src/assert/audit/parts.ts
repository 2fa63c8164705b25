// The parts of a request's conversation, as the audit and the report's view of layers both number them.
import { readHistory } from "../../core/history.js";
import type { ToolCall } from "../../core/reply.js";
import { asArray, asObject, asString, type JsonObject } from "../../util/json.js";

export interface Part {
  /** That of its message, such as `messages[2]`. */
  path: string;
  kind: "reasoning" | "text" | "medium" | "call";
  /** A role, or `result`, `reasoning`, `call` or the type of a medium. */
  label: string;
  text: string;
  call?: ToolCall;
  /** A call's place among those of its message. */
  callIndex?: number;
}

export function listParts(request: JsonObject): Part[] {
  return readHistory(request).flatMap(({ path, role, text, reasoning, calls }, index): Part[] => {
    const { content } = asObject(asArray(request.messages)[index]);
    const media = asArray(content)
      .map(asObject)
      .filter((part) => part.text === undefined && part.refusal === undefined);
    const texts: Part[] = [
      { path, kind: "reasoning", label: "reasoning", text: reasoning },
      { path, kind: "text", label: role === "tool" ? "result" : role, text },
    ];
    return [
      ...texts.filter((part) => part.text.trim()),
      ...media.map(({ type }): Part => ({ path, kind: "medium", label: "medium", text: asString(type) })),
      ...calls.map(
        (call, callIndex): Part => ({
          path,
          kind: "call",
          label: "call",
          text: `${call.name} ${call.arguments}`,
          call,
          callIndex,
        }),
      ),
    ];
  });
}
