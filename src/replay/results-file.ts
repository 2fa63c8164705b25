// Reads what `--json` wrote.
import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { type Column, RESULTS_VERSION, type Result, type Shard, STATUSES } from "../core/result.js";
import { head } from "../traffic/importers/traffic-files.js";
import { ConformError, explaining } from "../util/errors.js";
import { asObject, parseJson } from "../util/json.js";
import { decodeText } from "../util/text-file.js";

const finding = z.looseObject({
  rule: z.string(),
  severity: z.enum(["error", "warning"]),
  layer: z.string(),
  message: z.string(),
  evidence: z.looseObject({}),
});

const column = z.object({
  label: z.string(),
  args: z.array(z.string()),
  engine: z
    .object({ name: z.string(), version: z.string().optional(), commit: z.string().optional() })
    .optional(),
});

const resultsFile = z.object({
  targets: z.array(column).default([]),
  shard: z
    .object({ index: z.int().min(1), count: z.int().min(1).max(9999), of: z.string().optional() })
    .optional(),
  results: z.array(
    z.looseObject({
      case: z.string(),
      target: z.string(),
      status: z.enum(STATUSES),
      tags: z.array(z.string()),
      file: z.string(),
      findings: z.array(finding),
      attempts: z.array(z.looseObject({ mode: z.string() })),
    }),
  ),
});

export interface StoredRun {
  columns: Column[];
  shard?: Shard;
  results: Result[];
}

export const isResultsFile = (file: string): boolean =>
  statSync(file, { throwIfNoEntry: false })?.isFile() === true &&
  /^\s*\{\s*"version":\s*\d+,\s*"(?:targets|results)":/.test(head(file));

export function readResults(file: string): StoredRun {
  const data = asObject(
    explaining(`cannot read ${file}`, () => parseJson(decodeText(readFileSync(file), file))),
  );
  if (data.results === undefined) throw new ConformError(`${file} is no results file. --json writes one`);
  if (data.version !== RESULTS_VERSION)
    throw new ConformError(`${file}: the results have version ${data.version}. Upgrade conform to read them`);
  const parsed = resultsFile.safeParse(data);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new ConformError(`${file}: ${issue?.path.join(".")}: ${issue?.message}`);
  }
  // The file's own objects, since a parsed copy has its members in another order.
  return {
    columns: parsed.data.targets,
    shard: parsed.data.shard,
    results: data.results as unknown as Result[],
  };
}
