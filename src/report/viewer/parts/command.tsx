import { CopyButton } from "./copy-button.js";
import { Text } from "./text.js";

/** A command line to copy. `name` says in the button's label which one it is. */
export function Command({ line, name }: { line: string; name: string }) {
  return (
    <div class="command">
      <pre>
        {line.split(/(?<= )/).map((word, index) => (
          <span key={index} class="word">
            <Text prose text={word} />
          </span>
        ))}
      </pre>
      <CopyButton label={`Copy ${name}`} text={() => line} />
    </div>
  );
}
