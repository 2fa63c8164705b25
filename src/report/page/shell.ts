import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

// Both src/report/page and dist/report/page lie three folders below the package.
const asset = (name: string): string =>
  readFileSync(new URL(`../../../dist/report/viewer/${name}`, import.meta.url), "utf8");

/** Without a < in it, no text can end the element. */
export const dataElement = (kind: "about" | "entries", value: unknown): string =>
  `<script type="application/json" data-holds="${kind}">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>\n`;

export const blockElement = (id: number, bytes: Buffer): string =>
  `<script type="text/plain" id="block-${id}">${bytes.toString("base64")}</script>\n`;

/**
 * The page before and after its data. Its policy lets only the viewer's own script run, and nothing load.
 * A live page has no data in it, and may ask its own server.
 */
export function pageShell({ live = false } = {}): [head: string, tail: string] {
  const script = asset("main.js");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}${live ? "; connect-src 'self'" : ""}">
<link rel="icon" href="data:,">
<title>conform report</title>
<style>${asset("style.css")}</style>
<body${live ? " data-live" : ""}>
<noscript>This report needs JavaScript.</noscript>
`;
  return [head, `<script>${script}</script>\n</html>\n`];
}
