import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { stringifyJson } from "../model/json.js";
import type { Column } from "../model/result.js";
import { OutputFile } from "./output-file.js";
import type { Reporter } from "./reporter.js";

// Both src/report and dist/report lie two folders below the package.
const asset = (name: string): string =>
  readFileSync(new URL(`../../dist/report/viewer/${name}`, import.meta.url), "utf8");

/** One file that opens offline. Its policy lets only the viewer's own script run, and nothing load. */
export function htmlReporter(path: string, _columns: readonly Column[] = []): Reporter {
  const file = new OutputFile(path);
  const script = asset("main.js");
  const hash = createHash("sha256").update(script).digest("base64");
  file.write(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<link rel="icon" href="data:,">
<title>conform report</title>
<style>${asset("style.css")}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/x-ndjson" id="results">
`);
  return {
    // Without a < in it, no text can end the element.
    add: (result) =>
      file.write(`${stringifyJson({ ...result, detail: undefined }).replaceAll("<", "\\u003c")}\n`),
    finish() {
      file.write(`</script>\n<script>${script}</script>\n</html>\n`);
      file.finish();
    },
  };
}
