// The process that judges a growing recording or the exchanges that it is sent, and prints each. judge-process.ts starts it.
import { on } from "node:events";
import { existsSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";
import { Judge } from "../assert/judge.js";
import { ResultMasker } from "../cases/redaction/result-masker.js";
import type { Exchange } from "../core/exchange.js";
import { ignore } from "../core/options.js";
import { loadFormats } from "../formats/plugin-module.js";
import { loadLevels } from "../replay/config.js";
import { judgeExchange } from "../replay/runner.js";
import { exchangeLines, WarningFilter } from "../report/exchange-line.js";
import { TrafficTally } from "../report/traffic-summary.js";
import { exchangesIn } from "../traffic/recording/reader.js";
import { describeError } from "../util/errors.js";
import { isTooLargeToJudge, UnjudgedLines } from "./judge-limits.js";
import type { JudgeSettings, Tally } from "./judge-process.js";
import { pacedBlocks } from "./judging-pace.js";
import { print, warn } from "./output.js";

/** A proxy runs for months, and tells only of conversations that are going on. */
const RECENT_REPLIES = 2000;

const settings = JSON.parse(process.argv[2] ?? "") as JudgeSettings;
const { file, onlyNews } = settings;
const messages = on(process, "message");
let finishing = false;

async function* sentExchanges(): AsyncGenerator<Exchange> {
  for await (const [message] of messages) {
    if (message === "finish") return;
    yield message as Exchange;
  }
}

process.on("message", (message) => {
  finishing ||= message === "finish";
});
process.on("disconnect", () => process.exit());
if (!process.connected) process.exit();
// The recorder says when to stop. Ctrl-C and a service manager signal both processes at once.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const remembered = onlyNews ? RECENT_REPLIES : undefined;
const judge = new Judge(await loadFormats(settings.formats), loadLevels(settings), false, remembered);
const tally: Tally = { judged: 0, failures: 0 };
const traffic = new TrafficTally();
const warnings = new WarningFilter();
const masker = settings.redact === false ? undefined : new ResultMasker();
const unjudged = new UnjudgedLines(!onlyNews);
const causes = new Set<string>();

/** Says once for each cause why raw output is missing. */
async function tell(exchange: Exchange): Promise<void> {
  const judged = judgeExchange(exchange, file ?? "", judge);
  const result = (await masker?.mask(judged)) ?? judged;
  if (result.status === "fail") tally.failures++;
  if (!onlyNews) {
    traffic.add(result);
    tally.summary = traffic.summary;
  }
  const lines = exchangeLines(exchange, result, warnings, onlyNews);
  if (lines) print(lines);
  if (onlyNews && !settings.repair) return;
  const cause = exchange.rawMissing;
  if (cause === undefined || causes.has(cause) || result.status === "skip") return;
  causes.add(cause);
  const effect = settings.repair ? ", so --repair could not check its calls" : "";
  warn(`no raw output for #${exchange.number}${effect}: ${cause}`);
}

async function tellEach(exchanges: AsyncIterable<Exchange>): Promise<void> {
  for await (const exchange of exchanges) {
    if (isTooLargeToJudge(exchange)) {
      print(unjudged.describe(exchange));
      continue;
    }
    try {
      await tell(exchange);
    } catch (error) {
      warn(`exchange #${exchange.number} could not be judged: ${describeError(error)}`);
      const lines = unjudged.describe(exchange);
      if (lines) print(lines);
    } finally {
      tally.judged++;
      process.send?.(tally, () => {});
    }
  }
}

// The model and the proxy come first.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
if (file === undefined) await tellEach(sentExchanges());
// A recorder that stops at once removes its empty file. It warns itself of each line that it cannot write whole.
else if (existsSync(file)) {
  const blocks = pacedBlocks(file, () => finishing);
  await tellEach(exchangesIn(file, blocks, ignore));
}
process.send?.(tally, () => process.disconnect());
