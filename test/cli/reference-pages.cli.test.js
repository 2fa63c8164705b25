// The pages of the manual that repeat what the code says must not drift from it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { RULES } from "../../src/assert/rules/index.ts";
import { cleanUp, inRepo, scratch } from "../support/cli.js";

afterAll(cleanUp);

const readPage = (name) => readFileSync(inRepo("docs/reference", name), "utf8");

it("docs/commands.md is what scripts/write-command-reference.js writes", () => {
  const written = join(scratch(), "commands.md");
  execFileSync(process.execPath, [inRepo("scripts/write-command-reference.js"), written]);
  expect(readPage("commands.md"), "Run node scripts/write-command-reference.js").toBe(
    readFileSync(written, "utf8"),
  );
});

it("docs/rules.md has one row for each rule, with its description and layer, and no other", () => {
  const section = readPage("rules.md")
    .split(/^## /m)
    .find((text) => text.startsWith("The rules\n"));
  const [_heading, _divider, ...rows] = section.split("\n").filter((line) => line.startsWith("|"));
  expect(rows).toEqual(
    RULES.map(({ id, description, blames }) => `| \`${id}\` | ${description} | ${blames} |`),
  );
});
