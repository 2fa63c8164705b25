import { toolsNamed } from "../corpus/tools.js";

/** An archive of chat exchanges. A reply that starts with `data:` is a stream. */
export function har(...exchanges) {
  const entries = exchanges.map(
    ({
      messages,
      request,
      reply,
      status = 200,
      userAgent,
      mimeType = reply.startsWith("data:") ? "text/event-stream" : "application/json",
      url = "http://localhost:8080/v1/chat/completions",
    }) => ({
      startedDateTime: "2026-01-01T00:00:00.000Z",
      request: {
        method: "POST",
        url,
        headers: userAgent ? [{ name: "User-Agent", value: userAgent }] : [],
        postData: {
          text: JSON.stringify({
            messages: messages ?? [{ role: "user", content: "Go." }],
            tools: toolsNamed(["list_alarms"]),
            ...request,
          }),
        },
      },
      response: {
        status,
        headers: [],
        content: { mimeType, text: reply },
      },
    }),
  );
  return JSON.stringify({ log: { version: "1.2", pages: [{ id: "page" }], entries } }, null, 1);
}
