import { useState } from "preact/hooks";
import { Icon } from "./icon.js";

interface Props {
  label: string;
  text(): string;
  /** Without it, the button has only its icon. */
  name?: string;
  hint?: string;
}

export function CopyButton({ label, text, name, hint }: Props) {
  const [copied, setCopied] = useState(false);
  async function copy({ currentTarget }: { currentTarget: HTMLElement }): Promise<void> {
    // The tick stays until the focus moves on, and Safari gives a button none by itself.
    currentTarget.focus();
    try {
      await navigator.clipboard.writeText(text());
      setCopied(true);
    } catch {
      // A page that a CI server sends over plain HTTP has no clipboard.
      prompt("Copy this:", text());
    }
  }
  return (
    <button
      type="button"
      class={copied ? "copy copied" : "copy"}
      aria-label={label}
      title={hint ?? label}
      onClick={copy}
      onBlur={() => setCopied(false)}
    >
      <Icon name={copied ? "pass" : "copy"} /> {name}
      <span class="unseen" role="status">
        {copied && "Copied"}
      </span>
    </button>
  );
}
