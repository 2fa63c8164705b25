import { readFileSync } from "node:fs";
import { join } from "node:path";
import { list, text, u32, writeGguf } from "../../src/puppet/gguf.ts";
import { conform, scratch } from "../support/cli.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";

const LOOP = "{%- for message in messages -%}";
const LATE_SYSTEM = "message.role in ['system', 'developer'] and not loop.first";

/** The test template, with these tags at the start of each turn. */
export const templateWith = (tags, template = TEST_TEMPLATE) => template.replace(LOOP, () => LOOP + tags);

export const REFUSES_LATE_SYSTEM = templateWith(
  `{%- if ${LATE_SYSTEM} -%}{{- raise_exception('Only the first message may instruct.') -}}{%- endif -%}`,
);
export const DROPS_LATE_SYSTEM = templateWith(`{%- if ${LATE_SYSTEM} -%}{%- continue -%}{%- endif -%}`);

/** A model's file without any weights, which no server could load. */
export const headerOnly = (template, metadata = {}) =>
  writeGguf(
    {
      "general.architecture": text("llama"),
      "llama.context_length": u32(65_536),
      "tokenizer.ggml.tokens": list(["<s>", "<|im_end|>", "a"].map(text)),
      "tokenizer.ggml.bos_token_id": u32(0),
      "tokenizer.ggml.eos_token_id": u32(1),
      "tokenizer.chat_template": text(template),
      ...metadata,
    },
    {},
  );

/** A run of the command in a folder with these files, and the diagnosis that it wrote. */
export async function runDoctor(args, { files, cwd = scratch(files), env } = {}) {
  const file = join(scratch(), "diagnosis.json");
  const run = await conform(["doctor", "--json", file, ...args], { cwd, env });
  if (run.code > 1) throw new Error(`doctor could not run:\n${run.stdout}${run.stderr}`);
  const diagnosis = JSON.parse(readFileSync(file, "utf8"));
  return { ...run, diagnosis, check: diagnosis.checks[0] };
}
