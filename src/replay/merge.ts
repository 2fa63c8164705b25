// Joins the results of shards, and of runs on different targets, as one run would have ordered them.

import { ignore, type Warn } from "../core/options.js";
import type { Column, Result } from "../core/result.js";
import { describeEngine } from "../report/column-names.js";
import { ConformError } from "../util/errors.js";
import { groupBy } from "../util/group-by.js";
import { readResults, type StoredRun } from "./results-file.js";

type Part = StoredRun & { file: string };

const listGroups = <T>(items: readonly T[], keyOf: (item: T) => string): T[][] => [
  ...groupBy(items, keyOf).values(),
];

const byCase = (results: readonly Result[]): Result[][] => listGroups(results, (result) => result.case);

/** A run with a shard missing would look greener than it is. */
function dealtBack(shards: Part[]): Result[] {
  const [first] = shards;
  if (!first?.shard) return shards.flatMap(({ results }) => results);
  const { count, of } = first.shard;
  const stranger = shards.find(({ shard }) => shard?.of !== of);
  if (stranger)
    throw new ConformError(`${first.file} and ${stranger.file} are shards of different sets of cases`);
  const hands = Array.from({ length: count }, (_, at) => {
    const [shard, twin] = shards.filter((each) => each.shard?.index === at + 1);
    if (!shard)
      throw new ConformError(
        `shard ${at + 1}/${count} of the run of ${first.file} is missing. All its shards must have the columns ${first.columns.map(({ label }) => label).join(", ")}`,
      );
    if (twin) throw new ConformError(`${shard.file} and ${twin.file} are both shard ${at + 1}/${count}`);
    return byCase(shard.results);
  });
  const rounds = Math.max(...hands.map(({ length }) => length));
  return Array.from({ length: rounds }, (_, round) => hands.flatMap((hand) => hand[round] ?? [])).flat();
}

/** Jobs may keep one binary in different folders, so its path counts only where it does not say what it is. */
const describeSource = ({ engine, args }: Column): string =>
  engine ? describeEngine(engine) : args.join(" ");

function warnOfMixedColumns(parts: Part[], warn: Warn): void {
  const sources = parts.flatMap(({ file, columns }) =>
    columns.map((column) => ({ file, label: column.label, source: describeSource(column) })),
  );
  for (const [first, ...rest] of listGroups(sources, ({ label }) => label)) {
    const other = rest.find(({ source }) => source !== first?.source);
    if (first && other)
      warn(
        `the column ${first.label} joins results of different set-ups: ${first.source || "no flags"} in ${first.file}, and ${other.source || "no flags"} in ${other.file}`,
      );
  }
}

export function mergeResults(files: readonly string[], warn: Warn = ignore): StoredRun {
  const parts = files.map((file) => ({ ...readResults(file), file }));
  const runs = listGroups(parts, ({ shard, columns }) =>
    JSON.stringify([shard?.count, columns.map(({ label }) => label)]),
  );
  const results = byCase(runs.flatMap(dealtBack)).flat();
  const [twin] =
    listGroups(results, (result) => JSON.stringify([result.case, result.target])).find(
      ({ length }) => length > 1,
    ) ?? [];
  if (twin)
    throw new ConformError(
      `${twin.case} on ${twin.target} is in two of the files. Give each run its own label with LABEL=...`,
    );
  warnOfMixedColumns(parts, warn);
  const columns = listGroups(
    parts.flatMap((part) => part.columns),
    ({ label }) => label,
  ).flatMap((same) => same.slice(0, 1));
  return { columns, results };
}
