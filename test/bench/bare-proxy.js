// The least that a recording proxy in Node can do: copy the bytes on, and into a file. It prints its port.
import { createWriteStream } from "node:fs";
import { Agent, createServer, request } from "node:http";

const [upstream, path] = process.argv.slice(2);
const [agent, file] = [new Agent({ keepAlive: true }), createWriteStream(path)];
const copy = (from, to) => from.on("data", (chunk) => file.write(chunk)).pipe(to);

const server = createServer({ keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
  const { url, method, headers } = incoming;
  const onReply = (reply) => copy(reply, outgoing.writeHead(reply.statusCode, reply.headers));
  copy(incoming, request(upstream + url, { method, headers, agent }, onReply));
});
server.listen(0, "127.0.0.1", () => console.log(`port ${server.address().port}`));
