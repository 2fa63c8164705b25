// The process that judges a recording as it grows, and prints each exchange. judge-process.ts starts it.
import { constants, getPriority, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Judge } from "../assert/judge.js";
import type { Exchange } from "../core/exchange.js";
import { ignore } from "../core/options.js";
import { loadFormats } from "../formats/plugin-module.js";
import { loadLevels } from "../replay/config.js";
import { judgeExchange } from "../replay/runner.js";
import { currentSize, pauseUnderLoad, Tail } from "../replay/tail.js";
import { exchangeLines, WarningFilter } from "../report/exchange-line.js";
import { TrafficTally } from "../report/traffic-summary.js";
import { describeError } from "../util/errors.js";
import type { JudgeSettings, Tally } from "./judge-process.js";
import { print, warn } from "./output.js";

const POLL_MS = 50;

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

const judge = new Judge(await loadFormats(settings.formats), loadLevels(settings));
const tally: Tally = { judged: 0, failures: 0 };
const traffic = new TrafficTally();
const warnings = new WarningFilter();
const causes = new Set<string>();

/** Says once for each cause why raw output is missing. */
function tell(exchange: Exchange): void {
  const result = judgeExchange(exchange, file, judge);
  tally.judged++;
  if (result.status === "fail") tally.failures++;
  traffic.add(result);
  tally.summary = traffic.summary;
  process.send?.(tally, () => {});
  print(exchangeLines(exchange, result, warnings));
  const cause = exchange.rawMissing;
  if (cause === undefined || causes.has(cause) || result.status === "skip") return;
  causes.add(cause);
  const effect = settings.repair ? ", so --repair could not check its calls" : "";
  warn(`no raw output for #${exchange.number}${effect}: ${cause}`);
}

async function tellEach(exchanges: AsyncIterable<Exchange>): Promise<void> {
  for await (const exchange of exchanges)
    try {
      tell(exchange);
    } catch (error) {
      warn(`exchange #${exchange.number} could not be judged: ${describeError(error)}`);
    }
}

// The model and the proxy come first.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
const pause = pauseUnderLoad(file, () => finishing);
let tail: Tail | undefined;
for (let sizeRead = 0, isLastRound = false; !isLastRound; ) {
  isLastRound = finishing;
  const size = currentSize(file);
  if (size > sizeRead) {
    // The recorder has already warned of each line that it could not write whole.
    tail ??= new Tail(file, tellEach, ignore, pause);
    await tail.advance();
    sizeRead = size;
  }
  if (!finishing) await sleep(POLL_MS);
}
await tail?.end();
process.send?.(tally, () => process.disconnect());
