import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, it } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { describeWith } from "../support/suite.js";
import { NEWER, OLDER } from "./support.js";

afterAll(cleanUp);

const ON_NEWER = ["--ollama", `new=${NEWER.path}`];
const bundled = (name) => inRepo("cases", `${name}.yaml`);

describeWith([NEWER, OLDER], "the workflows on Ollama", () => {
  it("shrink a failure, and export it as a script that shows it without conform", async () => {
    const cwd = scratch();
    await conform(["minimize", bundled("hermes/large-integer"), ...ON_NEWER, "--out", "small.yaml"], { cwd });
    expect(readFileSync(join(cwd, "small.yaml"), "utf8")).toMatch(/content: Hi\n.*9007199254740993/s);

    await conform(["export", "small.yaml", ...ON_NEWER, "--out", "export"], { cwd });
    const env = { ...process.env, PORT: await freePort() };
    const { stdout } = await promisify(execFile)("sh", ["export/run.sh", NEWER.path], { cwd, env });
    expect(stdout).toMatch(/== Expected.*9007199254740993.*== Actual.*9007199254740992/s);
  });

  it("find the version in which a fault went", async () => {
    const versions = ["--ollama", `old=${OLDER.path}`, ...ON_NEWER];
    const { stdout } = await conform(["bisect", bundled("faults/ollama-call-index-repeated"), ...versions]);
    expect(stdout).toMatch(/old +bad +delta-index.*The fault is gone in new/s);
  });

  it("accept a known failure in a baseline, in whichever shard it falls", async () => {
    const cwd = scratch();
    const cases = ["hermes/one-call", "faults/ollama-marker-ends-value"].map(bundled);
    const args = [...cases, ...ON_NEWER, "--no-stream", "--jobs", "1", "--baseline", "known.json"];
    await conform([...args, "--update-baseline"], { cwd });
    const shards = await Promise.all(
      ["1/2", "2/2"].map((shard) => results([...args, "--shard", shard], { cwd })),
    );
    expect(shards.map(({ code }) => code)).toEqual([0, 0]);
    expect(shards.flatMap((shard) => shard.results.map(({ status }) => status)).sort()).toEqual([
      "fail",
      "pass",
    ]);
  });
});
