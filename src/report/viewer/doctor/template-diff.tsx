import type { Hunk } from "../../page/about.js";
import { counted } from "../parts/status.js";
import { Text } from "../parts/text.js";

/** A longer diff would push the next subject out of sight, and starts closed. */
const MOST_OPEN_LINES = 60;

function Line({ line }: { line: string }) {
  const Mark = line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
  return (
    <Mark class="line">
      <Text prose text={line} keep={300} />
    </Mark>
  );
}

/** How the template that a fix wrote differs from the user's. */
export function TemplateDiff({ file, hunks }: { file: string; hunks: Hunk[] }) {
  const all = hunks.flatMap(({ lines }) => lines);
  const count = (sign: string): number => all.filter((line) => line.startsWith(sign)).length;
  return (
    <details class="template-diff" open={all.length <= MOST_OPEN_LINES}>
      <summary>
        <Text prose text={file} /> against your template: {counted(count("+"), "line")} added,{" "}
        {counted(count("-"))} removed
      </summary>
      {hunks.map(({ start, lines }) => (
        <figure key={start} class="card">
          <figcaption class="minor">At line {counted(start)} of yours</figcaption>
          <pre>
            {lines.map((line, index) => (
              <Line key={index} line={line} />
            ))}
          </pre>
        </figure>
      ))}
    </details>
  );
}
