interface Props {
  label: string;
  class?: string;
  value?: string;
  options: [value: string, name: string][];
  choose(value: string): void;
}

export function Select({ label, options, choose, ...attributes }: Props) {
  return (
    <select {...attributes} aria-label={label} onChange={({ currentTarget }) => choose(currentTarget.value)}>
      {options.map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  );
}
