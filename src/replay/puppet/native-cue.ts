// Puts cues into a request of the Messages or the Responses API, which is then sent as that API's own.
import { asArray, asObject, asString, type Json, type JsonObject } from "../../model/json.js";

export interface RequestForm {
  /** What reaches the puppet, besides what does in chat. */
  kept: string[];
  /** The member that lists the turns. */
  turns: string;
  tokenLimit: string;
  withoutMedia(turn: Json): Json;
  /** The turn as it is, if it has no text that the cues could follow. */
  withCues(turn: JsonObject, cues: string): JsonObject;
}

function appended(content: Json | undefined, type: string, cues: string): Json {
  if (!Array.isArray(content)) return asString(content) + cues;
  const last = asObject(content.at(-1));
  return last.type === type
    ? content.with(-1, { ...last, text: asString(last.text) + cues })
    : [...content, { type, text: cues }];
}

/** Images become a word, in the turn's own parts and in those of a result. */
function replacingImages(image: string, type: string): (value: Json) => Json {
  return function replace(value): Json {
    const holder = asObject(value);
    if (holder.type === image) return { type, text: "[media]" };
    const key = ["content", "output"].find((name) => Array.isArray(holder[name]));
    return key ? { ...holder, [key]: asArray(holder[key]).map(replace) } : value;
  };
}

export const NATIVE_FORMS: Record<"messages" | "responses", RequestForm> = {
  messages: {
    // Not `thinking`: its budget counts a model's tokens, and the puppet needs many more.
    kept: ["system", "stop_sequences", "output_config"],
    turns: "messages",
    tokenLimit: "max_tokens",
    withoutMedia: replacingImages("image", "text"),
    withCues(turn, cues) {
      // The server renders a turn's results after its text.
      const blocks = asArray(turn.content);
      const at = blocks.findLastIndex((block) => asObject(block).type === "tool_result");
      const holder = at < 0 ? turn : asObject(blocks[at]);
      const cued = { ...holder, content: appended(holder.content, "text", cues) };
      return at < 0 ? cued : { ...turn, content: blocks.with(at, cued) };
    },
  },
  responses: {
    kept: ["instructions", "input", "text", "reasoning", "previous_response_id"],
    turns: "input",
    tokenLimit: "max_output_tokens",
    withoutMedia: replacingImages("input_image", "input_text"),
    withCues(item, cues) {
      if (item.output !== undefined) return { ...item, output: appended(item.output, "input_text", cues) };
      const asks = item.role !== undefined && item.role !== "assistant";
      return asks ? { ...item, content: appended(item.content, "input_text", cues) } : item;
    },
  },
};
