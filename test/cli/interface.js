// The public interface as it is today. `node test/cli/interface.js` prints it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

/** These hold the user's own data, whose members are not ours. */
const OPAQUE = /\.(?:request|native|arguments|differences\[\]\.(?:expected|actual))$/;

function membersOf(value, path = "") {
  const type = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  if (OPAQUE.test(path) && !path.endsWith("function.arguments")) return [path];
  if (type === "array") return value.flatMap((item) => membersOf(item, `${path}[]`));
  if (type !== "object") return [`${path}: ${type}`];
  return Object.entries(value).flatMap(([key, item]) => membersOf(item, `${path}.${key}`));
}

export async function helpTexts() {
  const commands = (await conform(["--help"])).stdout
    .split("\n\n")
    .find((part) => part.startsWith("Commands:"))
    .match(/(?<=^ {2}conform )[a-z]+/gm);
  const helps = [...new Set(commands)].map(async (name) => [name, (await conform([name, "--help"])).stdout]);
  return Object.fromEntries(await Promise.all(helps));
}

export const flagsIn = (help) => help.match(/(?<=^ {2}(?: {4}|-\w, )(?:--[\w-]+, )?)--[\w-]+/gm).sort();

async function resultMembers() {
  const { url } = await mockServer((_, response) => response.end(completion({ content: "Hi" })));
  const cwd = scratch({
    "cases/a.json": noteCase("x", { title: "T", tags: ["t"], source: "s", expect: { content: "y" } }),
    "live/b.json": { version: 1, request: { messages: NOTE_REQUEST.messages }, expect: { content: "y" } },
    "known.json": {
      version: 1,
      failures: [{ case: "cases/a", target: "reference", rules: ["expectation", "empty-reply"] }],
    },
  });
  const runs = [
    ["cases", inRepo("test/samples/recording-v1.jsonl"), "--baseline", "known.json", "--shard", "1/1"],
    ["live", "--server", url, "--model", "m"],
  ];
  const members = [];
  for (const args of runs) {
    await conform([...args, "--json", "out.json"], { cwd });
    members.push(...membersOf(JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"))));
  }
  return [...new Set(members)].sort();
}

export async function currentInterface(helps) {
  return {
    exports: Object.keys(await import("llama-conform")).sort(),
    "exports of testing": Object.keys(await import("llama-conform/testing")).sort(),
    flags: Object.entries(helps).flatMap(([name, help]) => flagsIn(help).map((flag) => `${name} ${flag}`)),
    results: await resultMembers(),
  };
}

if (process.argv[1] === inRepo("test/cli/interface.js")) {
  console.log(JSON.stringify(await currentInterface(await helpTexts()), null, 2));
  await cleanUp();
}
