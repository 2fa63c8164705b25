import { inRepo } from "./cli.js";
import { build } from "./needs.js";
import { NOTE_REQUEST, noteCall } from "./traffic.js";

/** A case in which the model posts `text`. Build 9222 loses one leading space of it. */
export const noteCase = (text, more) => ({
  version: 1,
  format: "qwen3-coder",
  request: NOTE_REQUEST,
  output: noteCall(text),
  expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
  ...more,
});

/** The flags that replay such cases on a build. */
export const onBuild = (number, label = number) => [
  ...["--llama-server", `${label}=${build(number).path}`],
  ...["--template", inRepo("test/support/tagged-tools.jinja")],
];
