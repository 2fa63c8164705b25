// Ten times the input may cost twelve times the time: for cases on the reference parser, and for a recording.
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { findInputs } from "../../dist/traffic/input-files.js";
import { TextPacker } from "../../dist/traffic/recording/text-store.js";
import { conform, inRepo, scratch } from "../support/cli.js";
import { event, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { benchmark, table, timed } from "./measure.js";

const MAX_RATIO = 12;
const MAX_MEGABYTES = 500;
const MAX_MASKING_COST = 1.15;
const TURNS = 40;
const REPORT_MEMORY = `--import=data:text/javascript,process.on('exit',()=>console.error('rss='+process.resourceUsage().maxRSS))`;

function folderOfCases(count) {
  const texts = findInputs([inRepo("cases")]).cases.map((file) => readFileSync(file, "utf8"));
  const copy = (at) => [`cases/${at}.yaml`, texts[at % texts.length].replace(/^id: /m, `id: ${at}-`)];
  return scratch(Object.fromEntries(Array.from({ length: count }, (_, at) => copy(at))));
}

/** One streamed call of 200 events. In every 50th, the server has lost a space. */
function turn(number) {
  const words = Array.from({ length: 200 }, (_, at) => ` w${number}x${at}`);
  const sent = number % 50 === 0 ? words.with(0, words[0].trim()) : words;
  const call = { id: `call${number}`, type: "function" };
  const delta = (part) =>
    event({ tool_calls: [{ index: 0, ...part }] }).replace(
      "{",
      `{"id":"chatcmpl-${number}","created":1767225600,"model":"a-model.gguf","object":"chat.completion.chunk",`,
    );
  const events = [
    delta({ ...call, function: { name: "post_note", arguments: '{"text":"' } }),
    ...[...sent, '"}'].map((text) => delta({ function: { arguments: text } })),
    `${event({}, "tool_calls")}data: [DONE]\n\n`,
  ];
  const message = {
    role: "assistant",
    tool_calls: [
      { ...call, function: { name: "post_note", arguments: JSON.stringify({ text: sent.join("") }) } },
    ],
  };
  return { events, message, raw: noteCall(words.join("")) };
}

/** Conversations of 40 turns, with prompts and raw output, as the recorder stores them. */
function folderWithRecording(megabytes) {
  const cwd = scratch();
  const file = join(cwd, "traffic.jsonl");
  const write = (...records) =>
    appendFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  const texts = new TextPacker();
  write({ type: "recording", version: 1 });
  let [messages, prompt] = [];
  for (let number = 1; statSync(file).size < megabytes * 1e6; number++) {
    if (number % TURNS === 1) {
      messages = [{ role: "user", content: `Task ${number}.` }];
      prompt = `${JSON.stringify(NOTE_REQUEST.tools)}\nuser\nTask ${number}.\nassistant\n`;
    }
    const { events, message, raw } = turn(number);
    write(
      {
        ...{
          type: "exchange",
          number,
          started_at: "",
          method: "POST",
          path: "/v1/chat/completions",
          ending: "complete",
        },
        request: {
          headers: {},
          body: texts.pack(JSON.stringify({ ...NOTE_REQUEST, messages, stream: true })),
        },
        response: {
          status: 200,
          headers: { "content-type": "text/event-stream" },
          body: events.join(""),
          chunks: events.map(({ length }, at) => [at * 20, length]),
        },
      },
      { type: "evidence", exchange: number, prompt: texts.pack(prompt), raw: { text: raw, source: "log" } },
    );
    messages.push(message, { role: "tool", tool_call_id: `call${number}`, content: `Posted ${number}.` });
    prompt += `${raw}\ntool\nPosted ${number}.\nassistant\n`;
  }
  return cwd;
}

async function measure(name, cwd, ...flags) {
  const { value: run, seconds } = await timed(() =>
    conform([".", ...flags], { cwd, env: { NODE_OPTIONS: REPORT_MEMORY } }),
  );
  if (run.code > 1) throw new Error(run.stderr);
  const results = [.../^(?:reference|recorded) +\d.*/m.exec(run.stdout)[0].matchAll(/\d+/g)].reduce(
    (sum, [count]) => sum + Number(count),
    0,
  );
  const page = statSync(join(cwd, "reports/index.html")).size / 1e6;
  return { name, results, seconds, page, memory: Number(/rss=(\d+)/.exec(run.stderr)[1]) * 1024e-6 };
}

await benchmark([], async () => {
  const large = folderWithRecording(1000);
  const pairs = [
    [await measure("1,000 cases", folderOfCases(1000)), await measure("10,000 cases", folderOfCases(10_000))],
    [
      await measure("A recording of 100 MB", folderWithRecording(100)),
      await measure("A recording of 1 GB", large),
    ],
  ];
  table(
    ["Run, with its HTML report", "Results", "Seconds", "Times the smaller", "Peak memory, MB", "Report, MB"],
    pairs.flatMap((pair) =>
      pair.map(({ name, results, seconds, memory, page }, at) => [
        name,
        results,
        seconds.toFixed(1),
        at ? (seconds / pair[0].seconds).toFixed(1) : "",
        memory.toFixed(0),
        page.toFixed(1),
      ]),
    ),
  );
  const unmasked = await measure("", large, "--no-redact");
  const maskingCost = pairs[1][1].seconds / unmasked.seconds;
  console.log(
    `With --no-redact, 1 GB takes ${unmasked.seconds.toFixed(1)} s. Masking takes ${maskingCost.toFixed(2)} times as long.`,
  );
  const scales = ([small, big]) => big.seconds <= MAX_RATIO * small.seconds && big.memory < MAX_MEGABYTES;
  return pairs.every(scales) && maskingCost <= MAX_MASKING_COST;
});
