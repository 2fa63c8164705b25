// Work of an agent's size on the puppet: a long history, and minimizing one exchange. CONFORM_EARLIER names a built
// checkout of another commit, which is then measured too.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { profileCases } from "../../dist/cases/profiles/cases.js";
import { inRepo, isolatedEnv, scratch } from "../support/cli.js";
import { longHistory } from "../support/long-history.js";
import { build, templates } from "../support/needs.js";
import { benchmark, table } from "./measure.js";

const MAX_RATIO = 12;
const MIN_SPEED_UP = 3;
const ROUNDS = 3;
const SERVER = build(9222);
const { CONFORM_EARLIER } = process.env;
const CHECKOUTS = [inRepo("."), ...(CONFORM_EARLIER ? [CONFORM_EARLIER] : [])];

/** opencode's request in a tool loop, and an edit whose indentation build 9222 spoils. */
function agentsEdit() {
  const { request } = profileCases("opencode").find(({ id }) => id === "opencode/tool-loop");
  const values = {
    filePath: "/project/calc.py",
    oldString: "    return a - b",
    newString: "    return a + b",
  };
  const parameters = Object.entries(values).map(
    ([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`,
  );
  const output = `The sign is wrong.\n</think>\n\n<tool_call>\n<function=edit>\n${parameters.join("")}</function>\n</tool_call>`;
  const expect = { tool_calls: [{ name: "edit", arguments: values }] };
  return { version: 1, format: "qwen3-coder", template: "Qwen3.5-4B.jinja", request, output, expect };
}

/** The CPU seconds of the command and of the servers that it starts, which the shell's `times` adds up. */
function cpuSeconds(checkout, command, data) {
  const cwd = scratch({ "case.json": data });
  const flags = ["--llama-server", SERVER.path, "--templates", templates.path, "--timeout", "600"];
  const words = [process.execPath, join(checkout, "bin/conform.js"), command, "case.json", ...flags];
  const { status, stdout, stderr } = spawnSync("bash", ["-c", '"$@" && times', "bash", ...words], {
    cwd,
    env: { ...process.env, ...isolatedEnv(cwd), LC_ALL: "C" },
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stdout + stderr);
  const times = [
    ...stdout
      .trim()
      .split("\n")
      .at(-1)
      .matchAll(/(\d+)m([\d.]+)s/g),
  ];
  return times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0);
}

/** For each checkout, the median of its rounds. The checkouts take turns, so that any load affects them alike. */
function measure(command, data, checkouts = CHECKOUTS) {
  const rounds = Array.from({ length: ROUNDS }, () =>
    checkouts.map((checkout) => cpuSeconds(checkout, command, data)),
  );
  const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(ROUNDS / 2)];
  return checkouts.map((_, column) => median(rounds.map((round) => round[column])));
}

await benchmark([SERVER, templates], async () => {
  const [short, middling] = [200, 800].map((turns) => measure("run", longHistory(turns)));
  // An earlier checkout may never finish this one.
  const long = measure("run", longHistory(2000), CHECKOUTS.slice(0, 1));
  const ratio = long[0] / short[0];
  const minimizing = measure("minimize", agentsEdit());
  const rows = [
    ["Replay 200 turns", short],
    ["Replay 800 turns", middling],
    ["Replay 2,000 turns", long],
    ["2,000 turns, as a multiple of 200", [ratio]],
    ["Minimize an agent's exchange", minimizing],
  ];
  table(
    ["CPU seconds", "This checkout", "The earlier one"].slice(0, 1 + CHECKOUTS.length),
    rows.map(([name, values]) => [name, ...CHECKOUTS.map((_, column) => values[column]?.toFixed(1) ?? "")]),
  );
  const [now, earlier = Infinity] = minimizing;
  return ratio <= MAX_RATIO && earlier >= MIN_SPEED_UP * now;
});
