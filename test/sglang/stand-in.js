// Takes the place of a Python that runs the adapter. Usage: node stand-in.js URL ADAPTER
// It has the server at URL answer each line.
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, ...request } = JSON.parse(line);
  const reply = await fetch(process.argv[2], { method: "POST", body: JSON.stringify(request) });
  console.log(JSON.stringify({ ...(reply.ok ? await reply.json() : { error: await reply.text() }), id }));
}
