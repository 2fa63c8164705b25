// The pages of the manual that repeat what the code says must not drift from it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cleanUp, inRepo, scratch } from "../support/cli.js";
import { textOf } from "../support/manual.js";

afterAll(cleanUp);

let renewed;
beforeAll(() => {
  renewed = scratch();
  execFileSync(process.execPath, [inRepo("scripts/write-reference.js"), renewed]);
});

it.for(["commands.md", "rules.md", "adapters.md", "formats.md", "known-faults.md"])(
  "docs/reference/%s is up to date",
  (name) => {
    expect(textOf(`docs/reference/${name}`), "Run node scripts/write-reference.js").toBe(
      readFileSync(join(renewed, name), "utf8"),
    );
  },
);
