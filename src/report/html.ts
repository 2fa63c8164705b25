import { basename } from "node:path";
import { userShell } from "../util/shells/user-shell.js";
import { openReport } from "./output-file.js";
import { findOwnCommand } from "./own-command.js";
import type { About, BaselineUse } from "./page/about.js";
import type { Entry } from "./page/entry.js";
import { blockElement, dataElement, pageShell } from "./page/shell.js";
import { type Budget, PageStore } from "./page/store.js";
import type { Reporter } from "./reporter.js";

const ENTRIES_PER_ELEMENT = 200;

/** One file that opens offline, written as the results come. */
export function htmlReporter(
  path: string,
  { budget, baseline }: { budget?: Budget; baseline?: BaselineUse } = {},
): Reporter {
  const file = openReport(path);
  const [head, tail] = pageShell();
  const about: About = {
    columns: [],
    file: basename(path),
    shell: userShell(),
    program: findOwnCommand(),
    baseline,
  };
  const store = new PageStore((id, bytes) => file.write(blockElement(id, bytes)), budget);
  const entries: Entry[] = [];
  const writeEntries = (): void => file.write(dataElement("entries", entries.splice(0)));
  file.write(head);
  return {
    discard: () => file.discard(),
    start(columns) {
      about.columns = columns;
    },
    add(result) {
      if (entries.push(store.add(result)) === ENTRIES_PER_ELEMENT) writeEntries();
    },
    finish(verdict) {
      store.finish();
      writeEntries();
      file.write(dataElement("about", { ...about, verdict }) + tail);
      file.finish();
    },
  };
}
