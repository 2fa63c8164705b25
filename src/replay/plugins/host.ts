// Runs a parser module in a process of its own, so that a crash or an endless loop costs one case.
import { Console } from "node:console";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { describeError } from "../../util/errors.js";
import { asObject, parseJson, stringifyJson } from "../../util/json.js";

// Standard output belongs to the protocol.
globalThis.console = new Console(process.stderr);

const module = await import(pathToFileURL(process.argv[2] ?? "").href);
const parse: (request: unknown) => unknown = module.parse ?? module.default?.parse;

async function answer(request: unknown): Promise<object> {
  try {
    const result = await parse(request);
    if (result === undefined || result === null) return { skip: "The parser does not read this format." };
    return Array.isArray(result) ? { deltas: result } : { message: result };
  } catch (error) {
    return { error: describeError(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = asObject(parseJson(line));
  process.stdout.write(`\n${stringifyJson({ id: request.id, ...(await answer(request)) })}\n`);
}
process.exit();
