// One cure for several subjects, and the doctor in CI, on an engine of which it knows nothing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { diagnosisLines } from "../../src/report/diagnosis-text.ts";
import { noteCase } from "../support/cases.js";
import { inRepo, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { needsUnix } from "../support/unix-only.js";
import { loadLibraryWithParrot } from "./registered.js";

const { doctor, promote } = await loadLibraryWithParrot();

const TEMPLATE = inRepo("test/support/tagged-tools.jinja");

/** Each text becomes a case with that name. */
function examine(texts, command, options) {
  const cases = Object.entries(texts).map(([id, text]) => [`${id}.json`, noteCase(text, { id })]);
  const folder = scratch(Object.fromEntries(cases));
  const paths = cases.map(([name]) => join(folder, name));
  return doctor({ paths, command: ["parrot", ...command], out: join(folder, "fixes"), ...options });
}

const verdictsOf = ({ checks }) =>
  Object.fromEntries(checks.map(({ subject, verdict }) => [subject, verdict]));

describe("one cure", () => {
  it("serves those that fail and those that work, and is printed once, last", async () => {
    const outcome = await examine({ milk: "  milk", eggs: "§ eggs", tea: "tea  " }, ["2"]);
    expect(verdictsOf(outcome)).toEqual({ milk: "fixable", eggs: "works", tea: "fixable" });
    expect(outcome.fix).toMatchObject({ command: "parrot 2 --keep-spaces", serves: ["milk", "eggs", "tea"] });
    expect(outcome.fix).toMatchObject(outcome.checks[0].fix);
    const lines = diagnosisLines(outcome, ["Report: here"]);
    expect(lines.filter((line) => line.includes(outcome.fix.command))).toHaveLength(1);
    expect(lines.findIndex((line) => line.includes(outcome.fix.command))).toBeGreaterThan(
      lines.indexOf("Report: here"),
    );
  });

  it("is absent where all works", async () => {
    expect((await examine({ eggs: "§ eggs" }, ["2"])).fix).toBeUndefined();
  });

  it("passes over a change that cures one and breaks another, in whatever order they are named", async () => {
    expect((await examine({ milk: "  milk" }, ["2.5"])).fix.server_args).toEqual(["--keep-spaces"]);
    for (const texts of [
      { milk: "  milk", eggs: "§ eggs" },
      { eggs: "§ eggs", milk: "  milk" },
    ])
      expect((await examine(texts, ["2.5"])).fix).toMatchObject({ repair: true, server_args: undefined });
  });

  it("names the change that it left out, where no other helps", async () => {
    const { checks, fix } = await examine({ milk: "  milk", eggs: "§ eggs" }, ["2.5", "--whisper"]);
    expect(fix).toBeUndefined();
    expect(checks[0]).toMatchObject({ verdict: "broken", tried: ["Add --loud."] });
    expect(checks[0].note).toMatch(/harms eggs: Add --keep-spaces/);
  });
});

describe("a build that reads none of the model's calls", () => {
  it.each([
    ["0", true, undefined],
    ["3", undefined, expect.any(Array)],
  ])("is told from one that misreads some: version %s", async (version, needsNewer, reportCommands) => {
    const { checks } = await examine({ milk: "  milk" }, [version, "--whisper"], { template: TEMPLATE });
    expect(checks[0].verdict).toBe("broken");
    expect([checks[0].needs_newer_server, checks[0].report_commands]).toEqual([needsNewer, reportCommands]);
  });
});

describe("a recording without raw output", () => {
  const record = (content) => {
    const traffic = har({ request: NOTE_REQUEST, reply: completion({ content }) });
    const folder = scratch({ "t.har": traffic });
    return { paths: [join(folder, "t.har")], out: join(folder, "out") };
  };

  it("gets the proxy's repair for a call that was left as text", async () => {
    const { checks, fix } = await doctor({ ...record(noteCall("milk")), command: ["parrot", "1"] });
    expect(checks).toMatchObject([{ verdict: "fixable", tried: [] }]);
    expect(fix).toMatchObject({ repair: true, verified_on: "recording" });
  });

  it("gets no cure for a call that no repair can complete", async () => {
    const { checks, fix } = await doctor({
      ...record(noteCall("milk").slice(0, 35)),
      command: ["parrot", "1"],
    });
    expect([checks[0].verdict, fix]).toEqual(["broken", undefined]);
  });

  it("is promoted to a case that needs the live model", async () => {
    const { paths, out } = record(noteCall("milk"));
    expect((await promote({ recordings: paths, out })).cases).toMatchObject([{ needsLiveModel: true }]);
  });
});

describe("in CI", () => {
  it("lets the baseline's failures through, and fails on a new one", async () => {
    const baseline = join(scratch(), "known.json");
    const check = async (texts, version, more) => {
      const { exitCode, checks } = await examine(texts, [version], { baseline, ...more });
      return [exitCode, ...checks.map((each) => each.baseline)];
    };
    await expect(check({ milk: "  milk" }, "2")).rejects.toThrow(/--update-baseline/);
    expect(await check({ milk: "  milk" }, "2", { updateBaseline: true })).toEqual([0, "new"]);
    expect(await check({ milk: "  milk", eggs: "eggs" }, "2")).toEqual([0, "known", undefined]);
    expect(await check({ milk: "  milk", eggs: " eggs" }, "2")).toEqual([1, "known", "new"]);
    expect(await check({ milk: "  milk" }, "1")).toEqual([0, "fixed"]);
  });

  it.each([
    ["a whole recording", Infinity, [0, true, false]],
    ["a cut one", -40, [2, false, true]],
  ])("gives %s an exit code, a baseline and JUnit that agree", async (_, end, wanted) => {
    const exchange = { request: NOTE_REQUEST, reply: completion({ content: noteCall("milk") }) };
    const folder = scratch({ "t.har": har(exchange, exchange).slice(0, end) });
    const [path, baseline, junit, out] = ["t.har", "b.json", "a.xml", "out"].map((name) =>
      join(folder, name),
    );
    const options = { paths: [path], command: ["parrot", "1"], baseline, updateBaseline: true, junit, out };
    const { exitCode } = await doctor(options);
    expect([exitCode, existsSync(baseline), readFileSync(junit, "utf8").includes("<error")]).toEqual(wanted);
  });

  it("leaves no verdict of an earlier run where a run fails", async () => {
    const folder = scratch();
    const files = {
      json: join(folder, "a.json"),
      junit: join(folder, "a.xml"),
      markdown: join(folder, "a.md"),
    };
    for (const mistake of [
      { baseline: join(folder, "gone.json") },
      { template: join(folder, "gone.jinja") },
    ]) {
      await examine({ eggs: "eggs" }, ["2"], files);
      expect(Object.values(files).filter(existsSync)).toHaveLength(3);
      await expect(examine({ eggs: "eggs" }, ["2"], { ...files, ...mistake })).rejects.toThrow(/gone/);
      expect(Object.values(files).filter(existsSync)).toEqual([]);
    }
  });

  it("writes JUnit and Markdown with the cure, in which a model's text stays text", async () => {
    needsUnix("a file name with angle brackets");
    const [junit, markdown] = ["junit.xml", "summary.md"].map((name) => join(scratch(), name));
    await examine({ "a```b<i>": "  milk", eggs: "eggs" }, ["2"], { junit, markdown });
    expect(readFileSync(junit, "utf8")).toMatch(
      /tests="2" failures="1".*name="a```b&lt;i(>|&gt;)".*<failure.*parrot 2 --keep-spaces/s,
    );
    expect(readFileSync(markdown, "utf8")).toMatch(
      /1 of 2 working.*\| ````a```b<i>```` \| fixable.*\n````text\n.*parrot 2 --keep-spaces.*\n````\n$/s,
    );
  });
});
