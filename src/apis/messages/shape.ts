// How the proxy's adapters change a request of the Messages API.
import { withoutAbsent } from "../../core/request.js";
import { asObject, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import {
  type FlatRequest,
  joinContent,
  type RequestShape,
  type TurnKind,
  withTools,
} from "../request-shape.js";
import { findBlocks } from "./request.js";

/** Other tools that the API defines, such as `bash`, are run by the client. */
const HOSTED_TYPE = /^(?:web_search|web_fetch|code_execution|tool_search|mcp_toolset|advisor)/;

const isHosted = ({ type }: JsonObject): boolean => HOSTED_TYPE.test(asString(type));

const asBlocks = (content: Json | undefined): JsonObject[] =>
  typeof content === "string" && content ? [{ type: "text", text: content }] : objectsIn(content);

function kindOf({ role, content }: JsonObject): TurnKind {
  if (role === "system" || role === "developer") return "instruction";
  if (role === "user") return findBlocks(content, "tool_result").length > 0 ? "result" : "user";
  return role === "assistant" ? role : "other";
}

function flattenTools(request: JsonObject): FlatRequest {
  const declared = objectsIn(request.tools);
  const hosted = declared.filter(isHosted);
  if (hosted.length === 0) return { request, origins: new Map(), dropped: [] };
  const { name: chosen, ...choice } = asObject(request.tool_choice);
  const losesChoice = chosen !== undefined && hosted.some(({ name }) => name === chosen);
  return {
    request: withTools(
      losesChoice ? { ...request, tool_choice: { ...choice, type: "auto" } } : request,
      declared.filter((tool) => !isHosted(tool)),
    ),
    origins: new Map(),
    dropped: hosted.map(({ type }) => asString(type)),
  };
}

export const messagesShape: RequestShape = {
  kindOf,
  textType: "text",
  hasOwnInstructions: ({ system }) => asBlocks(system).length > 0,
  withInstructions(request, { content }) {
    const blocks = asBlocks(request.system);
    return { ...request, system: blocks.length > 0 ? joinContent(blocks, content, "text") : content };
  },
  withReasoning(turns, thinking) {
    const thoughts = turns.flatMap(({ content }) => findBlocks(content, "thinking"));
    if (thoughts.some((block) => block.thinking)) return turns;
    const blocks = asBlocks(turns[0]?.content);
    const blank = blocks.findIndex(({ type }) => type === "thinking");
    const content =
      blank < 0
        ? [{ type: "thinking", thinking, signature: "" }, ...blocks]
        : blocks.with(blank, { ...blocks[blank], thinking });
    return turns.with(0, { ...turns[0], content });
  },
  withCallIds(turn, rename) {
    if (!Array.isArray(turn.content)) return turn;
    const content = objectsIn(turn.content).map((block) => {
      if (block.type === "tool_use") return { ...block, id: rename(block.id) };
      return block.type === "tool_result" ? { ...block, tool_use_id: rename(block.tool_use_id) } : block;
    });
    return { ...turn, content };
  },
  withArguments(turn, edit) {
    if (findBlocks(turn.content, "tool_use").length === 0) return turn;
    const content = objectsIn(turn.content).map((block) =>
      block.type === "tool_use" && block.input
        ? { ...block, input: edit(asString(block.name), block.input) }
        : block,
    );
    return { ...turn, content };
  },
  flattenTools,
  withoutFormat({ output_format, output_config, ...request }) {
    const { format, ...config } = asObject(output_config);
    return withoutAbsent({ ...request, output_config: Object.keys(config).length > 0 ? config : undefined });
  },
};
