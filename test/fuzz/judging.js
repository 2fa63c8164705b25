import { writeFileSync } from "node:fs";
import { Judge } from "../../src/assert/judge.ts";
import { promote } from "../../src/cases/promote.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { readTraffic } from "../../src/traffic/importers/traffic-files.ts";
import { stringifyJson } from "../../src/util/json.ts";
import { judgedExchange } from "../apis/events.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { RAW } from "./seeds.js";

/** All that is done to an exchange: it is judged, its result is written, and it is promoted. */
export function throughEverything(exchange, judge) {
  const result = judgedExchange(exchange, judge);
  stringifyJson([result, promote(exchange, "file", builtinFormats)]);
  return result;
}

/** With every kind of evidence, so that every rule runs. */
export const exchangeOfWire = ([path, request, type, reply], raw = RAW) => ({
  id: "exchange",
  path,
  request: { headers: {}, body: Buffer.from(request) },
  response: { status: 200, headers: { "content-type": type }, body: Buffer.from(reply), chunks: [[1, 9]] },
  ending: "complete",
  raw: { text: raw, source: "log" },
  prompt: "Go. post_note text hi ok",
  server: { props: { chat_template: TEST_TEMPLATE, default_generation_settings: { n_ctx: 4096 } } },
});

/** The results of a file whose bytes are given as one character each. */
export async function resultsOfFile(path, bytes) {
  writeFileSync(path, bytes, "latin1");
  const judge = new Judge(builtinFormats);
  const results = [];
  for await (const exchange of readTraffic(path, () => {})) results.push(throughEverything(exchange, judge));
  return results;
}
