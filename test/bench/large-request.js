// The most memory that the recorder takes for one request of 50 MB, with repair and three adapters.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { atEnd, inRepo, startRecorder } from "../support/cli.js";
import { exchangesIn, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { benchmark, table } from "./measure.js";

const REQUEST_BYTES = 50e6;
const BOUND_MB = 800;
const ADAPTERS = "merge-system,flatten-tools,keep-reasoning";
const LINUX = { lack: process.platform === "linux" ? undefined : "reads its figures from Linux's /proc" };

let serial = 0;
/** One character beyond Latin-1 makes JavaScript take two bytes for each of a text's characters. */
function fileText(bytes) {
  const lines = ["// Größe → size\n"];
  for (let size = 0; size < bytes; size += lines.at(-1).length + 3)
    lines.push(`const line${serial++} = read("the next part of the file");\n`);
  return lines.join("");
}

const toolLoop = (rounds) =>
  Array.from({ length: rounds }, (_, round) => [
    {
      role: "assistant",
      tool_calls: [
        { id: `call_${round}`, type: "function", function: { name: "post_note", arguments: '{"text":"a"}' } },
      ],
    },
    { role: "tool", tool_call_id: `call_${round}`, content: fileText(REQUEST_BYTES / rounds) },
  ]).flat();

const image = () => ({
  type: "image_url",
  image_url: { url: `data:image/png;base64,${"QUJD".repeat(REQUEST_BYTES / 4)}` },
});

const HISTORIES = {
  "500 results of tools": () => toolLoop(500),
  "One result of a tool": () => toolLoop(1),
  "One image": () => [{ role: "user", content: [image()] }],
};

const peakOf = (pid) => (/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1024) / 1e6;

/** It leaves a call in the text of each reply. */
async function startUpstream() {
  const template = readFileSync(inRepo("test/support/tagged-tools.jinja"), "utf8");
  const child = spawn(process.execPath, [inRepo("test/bench/upstream.js"), noteCall("Done."), template], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  atEnd(() => child.kill());
  const [line] = await once(child.stdout, "data");
  return `http://127.0.0.1:${/\d+/.exec(line)}`;
}

async function measure(upstream, history) {
  const recorder = await startRecorder(["--upstream", upstream, "--repair", "--adapt", ADAPTERS], {
    ownProcess: true,
  });
  const messages = [{ role: "user", content: "Go." }, ...history, { role: "system", content: "Hurry." }];
  const body = JSON.stringify({
    messages,
    tools: [...NOTE_REQUEST.tools, { type: "custom", custom: { name: "patch" } }],
  });
  const headers = { "content-type": "application/json" };
  const reply = await (
    await fetch(`${recorder.url}/v1/chat/completions`, { method: "POST", headers, body })
  ).json();
  // An exchange is judged only once all of it is written.
  await recorder.waitFor(/#1 /);
  const { pid } = recorder.child;
  const [judge] = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ");
  const peaks = [peakOf(pid), peakOf(judge)];
  await recorder.stop();

  const [{ changes }] = await exchangesIn(recorder.folder);
  const didAll = changes?.length >= 2 && reply.choices[0].message.tool_calls?.length === 1;
  if (!didAll)
    throw new Error(`The request was not adapted and repaired:\n${recorder.stdout}${recorder.stderr}`);
  return [Buffer.byteLength(body) / 1e6, ...peaks];
}

await benchmark([LINUX], async () => {
  const upstream = await startUpstream();
  const rows = [];
  for (const [name, write] of Object.entries(HISTORIES))
    rows.push([name, ...(await measure(upstream, write()))]);
  table(
    [
      "Request",
      "Size",
      `Peak of the recorder, under ${BOUND_MB} MB`,
      "Peak of its judging process, likewise",
    ],
    rows.map(([name, ...sizes]) => [name, ...sizes.map((size) => `${size.toFixed(0)} MB`)]),
  );
  return rows.every(([, , ...peaks]) => Math.max(...peaks) < BOUND_MB);
});
