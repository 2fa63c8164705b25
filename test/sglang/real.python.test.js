import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { KNOWN_FAULTS } from "../../dist/engines/sglang/known-faults.js";
import { ParserProcess } from "../../dist/replay/plugins/parser-process.js";
import { Scratch } from "../../dist/replay/targets/scratch.js";
import { program, serveCaptured } from "../support/captured-replies.js";
import { atEnd, cleanUp, conform, inRepo, results } from "../support/cli.js";
import {
  expectKnownFaults,
  itMinimizes,
  runBundle,
  SHOWS_THE_FAULT,
  withCases,
} from "../support/engine-workflows.js";
import { inPythonEngine } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { CAPTURED, describeSglang } from "./suite.js";

const python = inPythonEngine("sglang", "python");

/** Its stream does not end in time. The known fault has a shorter case. */
const ENDLESS = "deepseek-v3.1/markers-in-string";

afterAll(cleanUp);

describeWith([python], "a real SGLang", () => {
  let url;
  beforeAll(async () => {
    const caches = new Scratch();
    const adapter = new ParserProcess([python.path, inRepo("examples/sglang_adapter.py")], {
      ...caches.env,
      HF_HUB_OFFLINE: "1",
    });
    atEnd(() => adapter.stop(0).then(() => caches.remove()));
    let lastId = 0;
    const ask = (request) => adapter.ask({ ...request, id: ++lastId }, 600_000);
    await ask({});
    url = await serveCaptured(CAPTURED, async (_, body) => {
      const { id, ...answer } = await ask(JSON.parse(body));
      return { status: 200, type: "application/json", body: JSON.stringify(answer) };
    });
  });

  describeSglang(() => url);
  itMinimizes("sglang", () => python.path);

  it("runs the bundle that was exported on it", async () => {
    const cwd = withCases();
    await conform(["export", "ref.json", "--sglang", python.path, "--out", "bundle"], { cwd });
    expect(await runBundle(join(cwd, "bundle"), python.path)).toMatch(SHOWS_THE_FAULT);
  });

  it("shows each known fault, and passes a healthy case of each format", async () => {
    const formats = [
      "deepseek-r1",
      "deepseek-v3.1",
      "gemma4",
      "glm",
      "hermes",
      "minimax-m2",
      "pythonic",
      "qwen3-coder",
    ];
    const healthy = [
      ...formats.map((format) => `${format}/one-call`),
      "harmony/reasoned-call",
      "mistral-nemo/plain-answer",
    ];
    await expectKnownFaults(KNOWN_FAULTS, healthy, ["--sglang", python.path]);
  });

  it("gives through the adapter the replies that its own chat route gives, for every bundled case", async () => {
    const route = program("sh", "-c", 'exec "$0" "$1"', python.path, inRepo("test/sglang/chat_route.py"));
    const targets = ["--sglang", `adapter=${python.path}`, "--sglang", `route=${route}`];
    const run = await results(["--bundled", "--grep", `^(?!${ENDLESS})\\S+/`, ...targets]);
    const withoutIds = (key, value) => (key === "id" ? undefined : value);
    const repliesOf = (label) =>
      run.results
        .filter(({ target, status }) => target === label && status !== "skip")
        .map(
          (result) =>
            `${result.case} ${JSON.stringify(
              result.attempts.map(({ reply }) => reply),
              withoutIds,
            )}`,
        );
    expect(repliesOf("adapter").length).toBeGreaterThan(350);
    expect(repliesOf("adapter")).toEqual(repliesOf("route"));
  });
});
