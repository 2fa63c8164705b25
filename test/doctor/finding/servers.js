// Stand-ins for servers that tests cannot install. Their routes and fields follow each maker's documentation.
import { once } from "node:events";
import { createServer } from "node:http";
import { atEnd } from "../../support/cli.js";

export const status = (code, body) => ({ [status.key]: code, body });
status.key = Symbol("status");

/** A route is a body, or a function of the request that gives one. `*` answers the rest. */
export async function serveRoutes(routes, host = "127.0.0.1") {
  const heard = [];
  const server = createServer(async (request, response) => {
    const text = String(Buffer.concat(await request.toArray()));
    const key = request.headers.authorization?.replace("Bearer ", "");
    const asked = { path: request.url.replace("?autoload=false", ""), key, body: text && JSON.parse(text) };
    heard.push(asked);
    const route = routes[asked.path] ?? routes["*"] ?? status(404, "Not found");
    const answer = typeof route === "function" ? route(asked) : route;
    const body = answer[status.key] ? answer.body : answer;
    response.writeHead(answer[status.key] ?? 200).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, host), "listening");
  atEnd(() => server.close().closeAllConnections());
  const { port } = server.address();
  // From then on it answers nothing. It keeps its port, which another test's server could take.
  const hangUp = () => server.on("connection", (socket) => socket.destroy());
  return { url: `http://127.0.0.1:${port}`, port, heard, hangUp };
}

export const listing = (ids, fields = {}) => ({
  "/v1/models": { data: ids.map((id) => ({ id, ...fields })) },
});

export const REFUSAL = status(401, { error: { message: "Invalid API key" } });

export const guarded = (key, routes) => ({
  "*": (asked) => (asked.key === key ? (routes[asked.path] ?? status(404, "Not found")) : REFUSAL),
});

/** It loads a model when a request names it, and answers any unknown route with 200. */
export function lmStudio({ loaded = [], stored = [] }) {
  const inMemory = new Set(loaded);
  const describe = (key) => ({
    type: "llm",
    key,
    max_context_length: 131_072,
    loaded_instances: inMemory.has(key) ? [{ id: key, config: { context_length: 4096 } }] : [],
  });
  const keys = [...loaded, ...stored];
  return {
    ...listing([...keys, "embedder"], { owned_by: "organization_owner" }),
    "/lmstudio-greeting": { lmstudio: true },
    "/api/v1/models": () => ({ models: [...keys.map(describe), { type: "embedding", key: "embedder" }] }),
    "/v1/chat/completions": ({ body: { model } }) => {
      if (!keys.includes(model)) return status(404, { error: { message: "That model is not downloaded" } });
      inMemory.add(model);
      return { choices: [{ message: { role: "assistant", content: "Hi" }, finish_reason: "length" }] };
    },
    "*": { error: "No such route" },
  };
}
