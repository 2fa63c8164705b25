// The doctor's search, on an engine of which it knows nothing.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { archive, entry } from "../imports/support.js";
import { noteCase } from "../support/cases.js";
import { scratch } from "../support/cli.js";
import { loadLibraryWithParrot } from "./registered.js";

const { doctor } = await loadLibraryWithParrot();

async function examine(text, options) {
  const folder = scratch({ "note.json": noteCase(text, { template: undefined }) });
  const files = { out: join(folder, "fixes"), json: join(folder, "diagnosis.out") };
  const outcome = await doctor({ paths: [join(folder, "note.json")], ...files, ...options });
  return { ...outcome, ...files, check: outcome.checks[0] };
}

describe("the search", () => {
  it("changes nothing where all works", async () => {
    const { check, exitCode, out } = await examine("milk", { command: ["parrot", "2"] });
    expect(check).toMatchObject({ verdict: "works", tried: [] });
    expect([exitCode, existsSync(out)]).toEqual([0, false]);
  });

  it("takes the first change that helps, keeps the user's flags, and lists what was in vain", async () => {
    const { check, exitCode } = await examine("  milk", { command: ["parrot", "2", "--perch", "high"] });
    expect(check).toMatchObject({ verdict: "fixable", tried: ["Add --loud."] });
    expect(check.fix).toMatchObject({
      steps: ["Add --keep-spaces."],
      server_args: ["--keep-spaces"],
      command: "parrot 2 --perch high --keep-spaces",
    });
    expect(exitCode).toBe(1);
  });

  it("prefers another version to the proxy, and passes over one that has the fault too", async () => {
    const { check } = await examine("  milk", { command: ["parrot", "3"], parrot: ["next=4", "old=1"] });
    expect(check.fix).toMatchObject({ build: "old", command: "parrot 1" });
    expect(check.tried).toEqual(["Add --loud.", "Run next in place of your server."]);
  });

  it("puts the proxy on the server's port where nothing else helps", async () => {
    const { check } = await examine("  milk", { command: ["parrot", "3"] });
    expect(check.fix).toMatchObject({ repair: true });
    expect(check.fix.command).toMatch(/ --port 7007 -- parrot 3$/);
    expect(readFileSync(check.fix.config, "utf8")).toContain("repair: true");
  });

  it("offers no proxy that could not start, and says why", async () => {
    const { check, notes } = await examine("  milk", { command: ["parrot", "3", "--whisper"] });
    expect(check).toMatchObject({ verdict: "broken", tried: ["Add --loud."] });
    expect(check.report_commands[0]).toContain("--parrot 3");
    expect(notes).toEqual([expect.stringMatching(/^The proxy was not tried.* whispers\.$/)]);
  });
});

it.each([
  ["whole", undefined, 0],
  ["cut off", -40, 2],
])("passes healthy traffic only if it is whole: %s", async (_, end, code) => {
  const text = JSON.stringify(archive([entry("chat"), entry("chat")])).slice(0, end);
  const paths = [join(scratch({ "t.har": text }), "t.har")];
  const { check, exitCode } = await examine("", { paths, parrot: ["1"] });
  expect([check.verdict, exitCode]).toEqual(["works", code]);
});

describe("a secret", () => {
  const TOKEN = `ghp_${"Zx9Qw3Er7Ty1".repeat(3)}`;
  const KEY = "k7Gh2Lp9Xv4Bn8Qs";
  const readAll = ({ out, json }) =>
    [json, ...readdirSync(out).map((name) => join(out, name))]
      .map((file) => readFileSync(file, "utf8"))
      .join();

  it("of a case is in no verdict and in no file", async () => {
    const outcome = await examine(`  ${TOKEN}`, { command: ["parrot", "3", "--whisper"] });
    expect(outcome.check.verdict).toBe("broken");
    expect(JSON.stringify(outcome.checks) + readAll(outcome)).not.toContain(TOKEN.slice(4, 16));
  });

  it("stays where the user asks for that", async () => {
    const outcome = await examine(`  ${TOKEN}`, { command: ["parrot", "3", "--whisper"], redact: false });
    expect(readAll(outcome)).toContain(TOKEN);
  });

  it("of the command becomes a variable, without which the fix does not start", async () => {
    const outcome = await examine("  milk", { command: ["parrot", "3", "--api-key", KEY] });
    expect(outcome.check.fix.command).toMatch(/ -- parrot 3 --api-key "\$\{API_KEY:\?\}"$/);
    expect(outcome.check.fix.caveats).toEqual([expect.stringContaining("set API_KEY")]);
    expect(readAll(outcome)).not.toContain(KEY);
  });
});
