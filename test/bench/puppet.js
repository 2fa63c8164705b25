// Replays the corpus as whole replies: with conform, and with the prototype in CONFORM_REFERENCE at its defaults.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtinFormats, loadCase } from "../../dist/index.js";
import { findInputs } from "../../dist/traffic/input-files.js";
import { stringifyJson } from "../../dist/util/json.js";
import { inRepo, results } from "../support/cli.js";
import { build, reference, templates } from "../support/needs.js";
import { benchmark, table, timed } from "./measure.js";

const TARGET = 4;
const binary = build(9222);
const cases = findInputs([inRepo("cases")])
  .cases.map(loadCase)
  .filter(({ output, id }) => output !== undefined && !id.startsWith("faults/"));

/** One server for each template, started again after a crash. Returns how many cases got a reply. */
async function withPrototype() {
  const { start, vocabulary } = await import(pathToFileURL(join(reference.path, "puppet/puppet.mjs")));
  const templateOf = ({ template, format }) => template ?? builtinFormats.get(format).templates[0].file;
  let replies = 0;
  for (const file of new Set(cases.map(templateOf))) {
    const own = cases.filter((subject) => templateOf(subject) === file);
    const { bosToken, endTokens, markers, controlMarkers } = builtinFormats.get(own[0].format);
    const vocab = vocabulary({
      bos: bosToken,
      eos: endTokens[0],
      [controlMarkers ? "control" : "plain"]: markers,
    });
    const options = {
      template: readFileSync(join(templates.path, file), "utf8"),
      vocab,
      env: { GGML_NO_BACKTRACE: "1" },
    };
    let puppet;
    for (const { request, output } of own) {
      puppet ??= await start(binary.path, options);
      try {
        const response = await puppet.post(
          "/v1/chat/completions",
          await puppet.cue(JSON.parse(stringifyJson(request)), output),
        );
        if ((await response.json()).choices) replies++;
      } catch (error) {
        if (error.message === "fetch failed") puppet = puppet.stop();
      }
    }
    puppet?.stop();
  }
  return replies;
}

async function withConform(...args) {
  const run = await results([
    "--grep",
    "^(?!faults/)[^/ ]+/",
    "--llama-server",
    binary.path,
    "--templates",
    templates.path,
    ...args,
  ]);
  return run.results.filter(({ reply }) => reply).length;
}

await benchmark([binary, reference, templates], async () => {
  const rows = [
    ["The prototype, whole replies", await timed(withPrototype)],
    ["`conform --no-stream`", await timed(() => withConform("--no-stream"))],
    ["The same, with `--jobs 1`", await timed(() => withConform("--no-stream", "--jobs", "1"))],
    ["`conform`: whole, streamed and two more cuts", await timed(withConform)],
  ];
  const speedUp = ([, { seconds }]) => rows[0][1].seconds / seconds;
  table(
    [`${cases.length} cases on build 9222`, "Replies", "Seconds", "Speed-up"],
    rows.map((row) => [row[0], row[1].value, row[1].seconds.toFixed(1), speedUp(row).toFixed(1)]),
  );
  return speedUp(rows[1]) >= TARGET;
});
