// What people call the columns of a run. Results and baselines keep the labels.
import type { Column, EngineIdentity } from "../core/result.js";

export type ColumnNames = ReadonlyMap<string, string>;

/** Without a label of the user's, a column is labelled by its binary or its command. */
const lacksLabel = ({ label, args }: Column): boolean => args.includes(label);

const partsOf = (label: string): string[] => label.split(/[\\/\s]+/).filter((part) => /\w/.test(part));

/** The last folder, file or word of a label that tells it from the others. */
function ownPart({ label }: Column, others: Column[]): string | undefined {
  const isShared = (part: string): boolean => others.some((other) => partsOf(other.label).includes(part));
  return others.length === 0 ? undefined : partsOf(label).findLast((part) => !isShared(part));
}

function nameColumn(column: Column, unlabelled: Column[]): string {
  const { label, engine } = column;
  const kin = unlabelled.filter((other) => other !== column && other.engine?.name === engine?.name);
  const own = ownPart(column, kin);
  if (!engine) return own ?? label;
  const hasTwin = kin.some((other) => other.engine?.version === engine.version);
  const words = engine.version ? [engine.version, hasTwin && own] : [own ?? engine.commit];
  return [engine.name, ...words].filter(Boolean).join(" ");
}

/** By label. No two columns get the same name. */
export function nameColumns(columns: readonly Column[]): ColumnNames {
  const unlabelled = columns.filter(lacksLabel);
  const names = columns.map((column) => (lacksLabel(column) ? nameColumn(column, unlabelled) : column.label));
  const isUnique = (name: string): boolean => names.indexOf(name) === names.lastIndexOf(name);
  return new Map(
    columns.map(({ label }, index) => {
      const name = names[index] ?? label;
      return [label, isUnique(name) ? name : label];
    }),
  );
}

export const describeEngine = ({ name, version, commit }: EngineIdentity): string =>
  [name, version, commit && `(commit ${commit})`].filter(Boolean).join(" ");
