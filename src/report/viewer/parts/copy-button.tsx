import { useEffect, useState } from "preact/hooks";
import { Icon } from "./icon.js";

const CONFIRM_MS = 1800;

export function CopyButton({
  name,
  label,
  text,
  hint,
}: {
  name: string;
  label: string;
  text: () => string;
  hint?: string;
}) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  async function copy(): Promise<void> {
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
    >
      <Icon name={copied ? "pass" : "copy"} /> {name}
      <span class="unseen" role="status">
        {copied && "Copied"}
      </span>
    </button>
  );
}
