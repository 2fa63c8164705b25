// All that the proxy knows of each API, to change its requests and its replies.
import type { Api } from "../core/request.js";
import { chatReplies } from "./chat/encoder.js";
import { chatShape } from "./chat/shape.js";
import { messagesReplies } from "./messages/encoder.js";
import { messagesShape } from "./messages/shape.js";
import { ollamaReplies } from "./ollama/encoder.js";
import { ollamaShape } from "./ollama/shape.js";
import type { ReplyShape } from "./reply-shape.js";
import type { RequestShape } from "./request-shape.js";
import { responsesReplies } from "./responses/encoder.js";
import { responsesShape } from "./responses/shape.js";

export const SHAPES: Record<Api, RequestShape> = {
  chat: chatShape,
  messages: messagesShape,
  responses: responsesShape,
  ollama: ollamaShape,
};

export const REPLY_SHAPES: Record<Api, ReplyShape> = {
  chat: chatReplies,
  messages: messagesReplies,
  responses: responsesReplies,
  ollama: ollamaReplies,
};
