import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { readRecording } from "../../dist/index.js";
import { toolsNamed } from "../corpus/tools.js";
import { atEnd } from "./cli.js";

export const NOTE_REQUEST = {
  messages: [{ role: "user", content: "Post it." }],
  tools: toolsNamed(["post_note"]),
};

export const noteCall = (text) =>
  `<tool_call>\n<function=post_note>\n<parameter=text>\n${text}\n</parameter>\n</function>\n</tool_call>`;

export const chat = (url, body, init) =>
  fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(body), ...init });

export const chatText = async (...args) => (await chat(...args)).text();

export const recordingsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name !== ".gitignore")
    .sort()
    .map((name) => join(folder, name));

export async function exchangesIn(folder, warn) {
  const exchanges = [];
  for (const file of recordingsIn(folder))
    for await (const exchange of readRecording(file, warn)) exchanges.push(exchange);
  return exchanges;
}

/** A server for faults and timings that a real one cannot be made to show. `handle` gets all but the side routes. */
export async function mockServer(handle, { props, models } = {}) {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => []));
    if (props && request.url.startsWith("/props")) response.end(JSON.stringify(props));
    else if (models && request.url.endsWith("/v1/models"))
      response.end(JSON.stringify({ data: models.map((id) => ({ id })) }));
    else if (/\/(?:health|props|apply-template|tokenize|version|v1\/models)\b/.test(request.url))
      response.writeHead(404).end();
    else handle(request, response, body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  atEnd(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

export const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export const completion = (message, finish_reason = "stop") =>
  JSON.stringify({ choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }] });
