// Takes the place of `vllm launch render`. Usage: node stand-in.js URL LOG launch render ...
// It passes connections on to the server at URL, and adds to LOG how it was started.
import { appendFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [url, log, ...args] = process.argv.slice(2);
const after = (flag) => args[args.indexOf(flag) + 1];

appendFileSync(log, `${JSON.stringify({ pid: process.pid, args, env: process.env })}\n`);
createServer((client) => pipeline(client, connect(new URL(url).port, "127.0.0.1"), client, () => {})).listen(
  after("--port"),
  after("--host"),
);
