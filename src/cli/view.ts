import { spawn } from "node:child_process";
import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import type { RequestListener, ServerResponse } from "node:http";
import { extname, join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import chalk from "chalk";
import { Judge } from "../assert/judge.js";
import type { Exchange } from "../core/exchange.js";
import { positional, text, toggle, withDefault } from "../core/option-kinds.js";
import { EXIT, flags, formatsOption, portOption } from "../core/options.js";
import type { Column } from "../core/result.js";
import { isDiagnosisFile, readDiagnosis } from "../diagnose/diagnosis-file.js";
import { loadFormats } from "../formats/plugin-module.js";
import { loadLevels, RULE_OPTIONS } from "../replay/config.js";
import { Follower } from "../replay/follow.js";
import { readResults } from "../replay/results-file.js";
import { judgeExchange } from "../replay/runner.js";
import { RECORDED_LABEL } from "../replay/targets/recorded.js";
import { DOCTOR_PAGE, renderDoctorPage } from "../report/doctor-page.js";
import { LivePage } from "../report/live-page.js";
import { printable } from "../report/terminal-text.js";
import { isTrafficFile, startsAsPastedJson } from "../traffic/importers/traffic-files.js";
import { findInputs, readExchanges } from "../traffic/input-files.js";
import { ConformError, explaining } from "../util/errors.js";
import { LOOPBACK, serving } from "../util/serving.js";
import { defineCommand } from "./command.js";
import { print, REPORT_PAGE, shellWord, warn } from "./output.js";
import { stopped, stopSignal } from "./signals.js";

const RECORDINGS = "recordings";

/** With these, no other page may embed ours or load a part of it. */
const PRIVATE = new Map([
  ["cache-control", "no-store"],
  ["cross-origin-resource-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["x-frame-options", "DENY"],
]);

const DEMO = fileURLToPath(new URL("../../examples/demo.jsonl", import.meta.url));

interface Shown {
  answer(path: string, response: ServerResponse): boolean;
  /** Reads what is there now. */
  catchUp?(signal: AbortSignal): Promise<void>;
  /** Reads what comes, until the signal. */
  follow?(signal: AbortSignal): Promise<void>;
}

type Judging = { createJudge(): Judge; column: Column };

/** The last report, the doctor's page or the recordings, whichever changed last. */
function defaultPath(): string {
  const recordings = statSync(RECORDINGS, { throwIfNoEntry: false })?.isDirectory();
  const changed = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const files = recordings ? explaining(`cannot read ${RECORDINGS}`, () => readdirSync(RECORDINGS)) : [];
  const report = changed(DOCTOR_PAGE) > changed(REPORT_PAGE) ? DOCTOR_PAGE : REPORT_PAGE;
  const newer = files.some((name) => changed(join(RECORDINGS, name)) > changed(report));
  return newer || !existsSync(report) ? RECORDINGS : report;
}

const singlePage = (open: () => Readable): Shown => ({
  answer(path, response) {
    if (path !== "/") return false;
    pipeline(open(), response.setHeader("content-type", "text/html; charset=utf-8"), () => {});
    return true;
  },
});

/** The file is read for each visit, so that reloading shows the latest run. */
const reportFile = (file: string): Shown => singlePage(() => createReadStream(file));

function diagnosisFile(file: string): Shown {
  const page = renderDoctorPage(readDiagnosis(file));
  return singlePage(() => Readable.from(page));
}

function resultsFile(file: string): Shown {
  const { columns, results } = readResults(file);
  const page = new LivePage({ columns }, false);
  for (const result of results) page.add(result);
  return page;
}

function traffic(path: string, { createJudge, column }: Judging): Shown {
  function begin(): { page: LivePage; follower: Follower } {
    const [page, judge] = [new LivePage({ columns: [column] }, true), createJudge()];
    const add = (exchange: Exchange, file: string): void => page.add(judgeExchange(exchange, file, judge));
    return { page, follower: new Follower([path], add, warn) };
  }
  let current = begin();
  return {
    answer: (route, response) => current.page.answer(route, response),
    catchUp: (signal) => current.follower.catchUp(signal),
    async follow(signal) {
      // Raw output that is attached changes the verdict on its exchange, and on the later ones of its conversation.
      while (!signal.aborted) {
        if (current.follower.isOutdated) current = begin();
        await current.follower.follow(signal);
      }
    },
  };
}

async function demo({ createJudge, column }: Judging): Promise<Shown> {
  const [page, judge] = [new LivePage({ columns: [column], isDemo: true }, false), createJudge()];
  for await (const [exchange, file] of readExchanges([DEMO], warn))
    page.add(judgeExchange(exchange, file, judge));
  return page;
}

/** `conform record` makes its folder only when it starts. A missing file is more likely a slip. */
const isFolderToCome = (path: string): boolean => !existsSync(path) && extname(path) === "";

function buildShown(path: string, judging: Judging): Shown {
  if (isFolderToCome(path)) return traffic(path, judging);
  const isFolder = explaining(`cannot read ${path}`, () => statSync(path)).isDirectory();
  if (!isFolder && /\.html?$/i.test(path)) return reportFile(path);
  if (!isFolder && /\.json$/i.test(path) && isDiagnosisFile(path)) return diagnosisFile(path);
  if (!isFolder && /\.json$/i.test(path) && !isTrafficFile(path) && !startsAsPastedJson(path))
    return resultsFile(path);
  const { cases, recordings } = findInputs([path]);
  if (recordings.length === 0 && existsSync(join(path, "index.html")))
    return reportFile(join(path, "index.html"));
  if (recordings.length === 0 && cases.length > 0)
    throw new ConformError(`${path} holds cases, not results. Run them first: conform ${shellWord(path)}`);
  return traffic(path, judging);
}

function openInBrowser(url: string): void {
  const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer.exe" };
  spawn(openers[process.platform] ?? "xdg-open", [url], { stdio: "ignore", detached: true })
    .on("error", () => warn("no browser could be started. Open the address yourself"))
    .unref();
}

export const viewCommand = defineCommand({
  usage: "view [path]",
  describe: "Open a report, results or traffic in the browser",
  options: {
    path: positional(
      text(
        `A report, a --json file, a recording, an import or a folder. Default: the newest of ${REPORT_PAGE}, ${DOCTOR_PAGE} and ${RECORDINGS}`,
      ),
    ),
    demo: toggle("Show a bundled recording in which llama-server loses a call"),
    formats: formatsOption,
    ...RULE_OPTIONS,
    port: withDefault(0, portOption),
    open: withDefault(true, toggle("Start the browser. --no-open only prints the address")),
  },
  examples: [
    ["$0 view --demo", "See a real fault explained, with no server"],
    ["$0 view recordings", "Watch exchanges arrive, beside conform record"],
    ["$0 view results.json", "Look into the results of a CI run"],
  ],
  isServer: true,
  async run(options) {
    if (options.demo && options.path !== undefined) throw new ConformError("--demo takes no path");
    const path = options.path ?? defaultPath();
    const [formats, levels] = [await loadFormats(options.formats), loadLevels(options)];
    const judging = {
      createJudge: () => new Judge(formats, levels),
      column: {
        label: RECORDED_LABEL,
        args: flags({ rule: options.rule, config: options.config, formats: options.formats }),
      },
    };
    const shown = options.demo ? await demo(judging) : buildShown(path, judging);
    const listener: RequestListener = ({ url = "/" }, response) => {
      for (const [name, value] of PRIVATE) response.setHeader(name, value);
      if (!shown.answer(url.replace(/\?.*/s, ""), response)) response.writeHead(404).end();
    };
    const signal = stopSignal();
    await serving({ host: LOOPBACK, port: options.port }, listener, async (address) => {
      // A bad file should fail at once, and a large one should not keep the page waiting.
      const read = shown.catchUp?.(signal);
      await Promise.race([read, sleep(1000, undefined, { ref: false })]);
      print(`Viewing ${options.demo ? "the demo" : printable(path)} at ${chalk.bold(`${address}/`)}`);
      if (shown.follow && isFolderToCome(path))
        print(`There is no folder ${printable(path)} yet. conform record makes one.`);
      print(chalk.dim(`${shown.follow ? "New exchanges appear as they are recorded. " : ""}Ctrl-C stops.`));
      if (options.open && process.stdout.isTTY) openInBrowser(`${address}/`);
      await read;
      await (shown.follow?.(signal) ?? stopped(signal));
    });
    return EXIT.conforms;
  },
});
