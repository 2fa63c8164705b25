// Replays the same outputs on Ollama and vLLM, beside minimal scripts that only send them and judge nothing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "yaml";
import { freePort } from "../../dist/engines/server-process.js";
import { inRepo, results } from "../support/cli.js";
import { inPythonEngine, ollama, reference, templates } from "../support/needs.js";
import { benchmark, table, timed } from "./measure.js";

const MAX_RATIO = 1.5;
const MARKERS = ["<tool_call>", "</tool_call>"];
const END_TOKEN = "<|im_end|>";

const folder = inRepo("cases/qwen3-coder");
const cases = readdirSync(folder)
  .map((name) => ({ file: join(folder, name), ...parse(readFileSync(join(folder, name), "utf8")) }))
  .filter(({ template, cut_off }) => template === undefined && !cut_off);
const files = cases.map(({ file }) => file);
const loadScript = (name) => import(pathToFileURL(join(reference.path, "puppet", name)));

async function compare(name, sendAll, flags) {
  const minimal = await timed(sendAll);
  const ours = await timed(() => results([...files, ...flags, "--jobs", "1", "--templates", templates.path]));
  const judged = ours.value.results.filter(({ status }) => status === "pass" || status === "fail").length;
  const seconds = [minimal, ours].map((run) => run.seconds.toFixed(1));
  table(["Engine", "Cases", "Minimal script, s", "conform, s"], [[name, judged, ...seconds]]);
  return judged > 0 && ours.seconds <= MAX_RATIO * minimal.seconds;
}

const ollamaBinary = ollama("0.24.0");
await benchmark([ollamaBinary, reference, templates], () =>
  compare("Ollama, whole", async () => {
    const [{ start }, { vocabulary }] = await Promise.all(["ollama.mjs", "puppet.mjs"].map(loadScript));
    const server = await start(ollamaBinary.path, await freePort());
    const say = await server.model("qwen3-coder", vocabulary({ eos: END_TOKEN, plain: MARKERS }));
    for (const { request, output } of cases) await say(request.tools, output);
    server.stop();
  }, ["--ollama", ollamaBinary.path, "--no-stream"]),
);

const vllm = inPythonEngine("vllm", "vllm");
await benchmark([vllm, reference, templates], () =>
  compare("vLLM, whole and streamed", async () => {
    const template = readFileSync(join(templates.path, "Qwen3-Coder.jinja"), "utf8");
    const model = { parser: "qwen3_coder", template, special: [END_TOKEN], plain: MARKERS };
    const server = await (await loadScript("vllm.mjs")).start(vllm.path, await freePort(), model);
    for (const { request, output } of cases) await server.parse(request, output);
    server.stop();
  }, ["--vllm", vllm.path, "--cuts", "0"]),
);
