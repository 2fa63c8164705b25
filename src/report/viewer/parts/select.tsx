import { useRef } from "preact/hooks";

interface Props {
  label: string;
  class?: string;
  value?: string;
  options: [value: string, name: string][];
  choose(value: string): void;
}

/** While it has the focus, keys are its own. A choice with the pointer, or Escape, gives them back to the page. */
export function Select({ label, options, choose, ...attributes }: Props) {
  const usesKeys = useRef(false);
  return (
    <select
      {...attributes}
      aria-label={label}
      onPointerDown={() => {
        usesKeys.current = false;
      }}
      onKeyDown={({ key, currentTarget }) => {
        usesKeys.current = true;
        if (key === "Escape") currentTarget.blur();
      }}
      onChange={({ currentTarget }) => {
        if (!usesKeys.current) currentTarget.blur();
        choose(currentTarget.value);
      }}
    >
      {options.map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  );
}
