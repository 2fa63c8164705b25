// How the proxy's adapters change a request of Ollama's /api/chat.
import { chatShape } from "../chat/shape.js";
import type { RequestShape } from "../request-shape.js";

export const ollamaShape: RequestShape = {
  ...chatShape,
  withReasoning: (turns, reasoning) =>
    turns.some(({ thinking }) => thinking) ? turns : turns.with(0, { ...turns[0], thinking: reasoning }),
  // The API has no tools but plain functions.
  flattenTools: (request) => ({ request, origins: new Map(), dropped: [] }),
  withoutFormat: ({ format, ...request }) => request,
};
