// The order in which a template writes the parts of a conversation. Each part is changed, and the change is looked for.
import { readHistory } from "../../core/history.js";
import { parseWithinLimit } from "../../core/nesting.js";
import { localRenderer } from "../../oracle/local-renderer.js";
import { asObject, type JsonObject, objectsIn } from "../../util/json.js";
import { listParts, type Part } from "./parts.js";

const markOf = (index: number): string => `zq${index}zq`;
const MARK = /zq(\d+)zq/g;

function markMessages(request: JsonObject): JsonObject[] {
  const parts = listParts(request);
  return readHistory(request).map(({ path, role, text, reasoning, calls, answers }) => {
    const marked = (given: string, kind: Part["kind"], callIndex?: number): string => {
      const at = parts.findIndex(
        (part) => part.path === path && part.kind === kind && part.callIndex === callIndex,
      );
      return at < 0 ? given : given + markOf(at);
    };
    const toolCalls = calls.map(({ id, name, arguments: given }, at) => ({
      id,
      type: "function",
      function: { name: marked(name, "call", at), arguments: asObject(parseWithinLimit(given)) },
    }));
    return {
      role,
      content: marked(text, "text"),
      ...(reasoning && { reasoning_content: marked(reasoning, "reasoning") }),
      ...(calls.length > 0 && { tool_calls: toolCalls }),
      ...(answers !== undefined && { tool_call_id: answers }),
    };
  });
}

/** The indexes into `listParts` of those that the template writes, in its order. Undefined if it cannot be rendered here. */
export function findLayout(request: JsonObject, template: string): number[] | undefined {
  const rendered = localRenderer(template)({
    messages: markMessages(request),
    tools: objectsIn(request.tools),
    addGenerationPrompt: true,
    variables: asObject(request.chat_template_kwargs),
  });
  // A call's name may come again in front of its result.
  return "text" in rendered
    ? [...new Set([...rendered.text.matchAll(MARK)].map(([, index]) => Number(index)))]
    : undefined;
}
