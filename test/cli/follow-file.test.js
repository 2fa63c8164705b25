import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, expect, it } from "vitest";
import { FollowedFile } from "../../src/util/follow-file.ts";
import { cleanUp, scratch } from "../support/cli.js";

afterAll(cleanUp);

const append = (more) => (file) => appendFileSync(file, more);
const overwrite = (content) => (file) => writeFileSync(file, content);
const rename = (file) => renameSync(file, `${file}.1`);
const appendToRenamed = (file) => appendFileSync(`${file}.1`, "late\n");
const LONG = "0123456789\n".repeat(50_000);

it.for([
  ["from its start", "start", [append("a"), append("b\n")], "old\nab\n"],
  ["from its end", "end", [append(LONG)], LONG],
  ["that is cut and grows past its old size", "end", [overwrite("new and longer\n")], "\nnew and longer\n"],
  ["that has a hole after it was cut", "end", [overwrite("\0\0\0\0new\n")], "\nnew\n"],
  ["that is rotated", "end", [rename, overwrite(""), appendToRenamed, append("new\n")], "late\n\nnew\n"],
])("follows a file %s", async ([, from, changes, expected]) => {
  const file = join(scratch({ log: "old\n" }), "log");
  async function rest() {
    const change = changes.shift();
    change?.(file);
    return change !== undefined;
  }
  expect(await text(new FollowedFile(file, from).blocks(rest))).toBe(expected);
});
