// Drawn, since fonts differ in which signs they have.
const PATHS = {
  pass: "M3 8.5l3.2 3.2L13 4.8",
  fail: "M4 4l8 8M12 4l-8 8",
  blocked: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM4.2 11.8l7.6-7.6",
  skip: "M4 8h8",
  error: "M8 3v6.5M8 12.8v.2",
  warning: "M8 2.8l6 10.4H2z",
  copy: "M6 6h7.5v7.5H6zM10 6V2.5H2.5V10H6",
  theme: "M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z",
  keyboard: "M1.5 4h13v8h-13zM4.5 6.8h.1M8 6.8h.1M11.4 6.8h.1M5.5 9.5h5",
  next: "M6 3.5L10.5 8 6 12.5",
  previous: "M10 3.5L5.5 8l4.5 4.5",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  loop: "M13 8a5 5 0 11-1.6-3.7M13 2v3h-3",
  changed: "M2.5 5.5h11L11 3M13.5 10.5h-11L5 13",
  cache: "M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z",
  emptied: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  reply: "M4 2.5V9h9M10 6l3 3-3 3",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  shortcut?: string;
  class?: string;
  onClick(): void;
}

export const IconButton = ({ icon, label, shortcut, ...attributes }: ButtonProps) => (
  <button type="button" aria-label={label} title={shortcut && `${label} (${shortcut})`} {...attributes}>
    <Icon name={icon} />
  </button>
);
