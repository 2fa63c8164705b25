// The process that judges a recording as it grows, and prints each exchange. judge-process.ts starts it.
import { statSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Judge } from "../assert/judge.js";
import { causeOf } from "../model/errors.js";
import type { Exchange } from "../model/exchange.js";
import { blocksOf } from "../recorder/recording/lines.js";
import { exchangesIn } from "../recorder/recording/reader.js";
import { subjectOfExchange } from "../recorder/subject.js";
import { exchangeLines } from "../report/exchange-line.js";
import { loadFormats } from "./formats.js";
import type { JudgeSettings, Tally } from "./judge-process.js";
import { print, warn } from "./output.js";
import { loadLevels } from "../replay/config.js";

const POLL_MS = 50;
/** 2 MB a second, which takes some 10,000 streamed tokens. */
const BUSY_BYTES_A_POLL = 100_000;
/** Under such load, judging still takes one block of the file in this time. */
const LONGEST_YIELD_MS = 2000;

const settings = JSON.parse(process.argv[2] ?? "") as JudgeSettings;
const { file } = settings;
let finishing = false;
process.on("message", () => {
  finishing = true;
});
process.on("disconnect", () => process.exit());
if (!process.connected) process.exit();
// The recorder says when to stop. Ctrl-C and a service manager signal both processes at once.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const sizeNow = (): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
let sizeSeen = 0;

/** Waits while the file grows fast. At a low priority alone, judging still slows a busy proxy. */
async function yieldToTraffic(): Promise<void> {
  for (let waited = 0; !finishing && waited < LONGEST_YIELD_MS; waited += POLL_MS) {
    const grown = sizeNow() - sizeSeen;
    sizeSeen += grown;
    if (grown < BUSY_BYTES_A_POLL) return;
    await sleep(POLL_MS);
  }
}

async function* growingFile(): AsyncGenerator<Buffer> {
  for (let position = 0, last = false; !last; ) {
    last = finishing;
    if (sizeNow() > position)
      for await (const block of blocksOf(file, position)) {
        await yieldToTraffic();
        position += block.length;
        yield block;
      }
    if (!finishing) await sleep(POLL_MS);
  }
}

const judge = new Judge(await loadFormats(settings.formats), loadLevels(settings));
const tally: Tally = { judged: 0, failures: 0 };
const causes = new Set<string>();

/** Says once for each cause why raw output is missing. */
function tell(exchange: Exchange): void {
  const subject = subjectOfExchange(exchange, file, judge.formats);
  const result = judge.judge(subject, "recorded", subject.recorded);
  tally.judged++;
  if (result.status === "fail") tally.failures++;
  process.send?.(tally, () => {});
  print(exchangeLines(exchange, result));
  const cause = exchange.rawMissing;
  if (cause === undefined || causes.has(cause) || result.status === "skip") return;
  causes.add(cause);
  warn(`no raw output for #${exchange.number}: ${cause}`);
}

// The model and the proxy come first.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
// The recorder has already warned of each line that it could not write whole.
for await (const exchange of exchangesIn(file, growingFile(), () => {}))
  try {
    tell(exchange);
  } catch (error) {
    warn(`exchange #${exchange.number} could not be judged: ${causeOf(error)}`);
  }
process.send?.(tally, () => process.disconnect());
