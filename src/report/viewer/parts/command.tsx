import { CopyButton } from "./copy-button.js";
import { Text } from "./text.js";

/** A command line to copy. `name` says in the button's label which one it is. */
export function Command({ line, name }: { line: string; name: string }) {
  return (
    <div class="command">
      <pre>
        <Text prose text={line} />
      </pre>
      <CopyButton name="" label={`Copy ${name}`} text={() => line} />
    </div>
  );
}
