// Lets CI run our side of vLLM and SGLang without installing them, on the replies that the real ones gave.
// The same tests run in the python tier, where the real ones answer. There, CONFORM_CAPTURE=1 writes the replies down.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { shellQuoted } from "../../dist/util/text.js";
import { atEnd, scratch } from "./cli.js";
import { needsUnix } from "./unix-only.js";

const NOT_CAPTURED = "No reply was captured for this request. Run: CONFORM_CAPTURE=1 npm run test:python";

function nameRequest({ method, url }, body) {
  const compact = body && JSON.stringify(JSON.parse(body));
  return `${method} ${url} ${createHash("sha256").update(compact).digest("hex").slice(0, 12)}`;
}

const readReplies = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A server that answers from `file`, or else by `askReal(request, body)`, which gives `{ status, type, body }`. */
export async function serveCaptured(file, askReal) {
  const replies = new Map(askReal ? [] : readReplies(file));
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const name = nameRequest(request, body);
    // Replies hold random ids, which later requests repeat. So each request is answered only once.
    if (askReal && !replies.has(name)) replies.set(name, askReal(request, body));
    const missing = { status: request.method === "GET" ? 404 : 500, type: "text/plain", body: NOT_CAPTURED };
    const reply = (await replies.get(name)) ?? missing;
    response.writeHead(reply.status, { "content-type": reply.type }).end(reply.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(async () => {
    server.close().closeAllConnections();
    if (!askReal || !process.env.CONFORM_CAPTURE) return;
    const lines = [...replies].map(async ([name, reply]) => `${JSON.stringify([name, await reply])}\n`);
    // vLLM names its model's folder.
    writeFileSync(file, (await Promise.all(lines)).join("").replace(/[\w/]+\/conform-test-\w+/g, "model"));
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A program that runs these words, followed by its own arguments. */
export function program(...words) {
  needsUnix("/bin/sh");
  const path = join(
    scratch({ program: `#!/bin/sh\nexec ${words.map(shellQuoted).join(" ")} "$@"\n` }),
    "program",
  );
  chmodSync(path, 0o755);
  return path;
}
