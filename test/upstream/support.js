import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseCase } from "../../src/cases/load.ts";
import { build } from "../support/needs.js";

export const on = (...numbers) =>
  numbers.flatMap((number) => ["--llama-server", `${number}=${build(number).path}`]);

export const readCase = (...path) => parseCase(readFileSync(join(...path), "utf8"), "case.yaml");

export const lastLine = ({ stdout }) => stdout.trimEnd().split("\n").at(-1);

/** Every byte in a folder, as one text. */
export const allIn = (folder) =>
  readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("\n");

export const execute = (file, args, options) =>
  new Promise((resolve) =>
    execFile(file, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );

export const tool = (name, properties = {}, more = {}) => ({
  type: "function",
  function: { name, description: `Does ${name}`, parameters: { type: "object", properties, ...more } },
});

/** An agent's 34 tools. Only search_21 has `odd` in its schema. */
export const manyTools = (odd) =>
  Array.from({ length: 34 }, (_, index) =>
    tool(
      `search_${index}`,
      {
        query: { type: "string", description: "What to look for", minLength: 1, ...(index === 21 && odd) },
        limit: { type: "integer", minimum: 1 },
      },
      { required: ["query"], additionalProperties: false },
    ),
  );
