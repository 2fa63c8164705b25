import { buffer } from "node:stream/consumers";
import { loadTools } from "../cases/tool-list.js";
import { file, named, positional, text, toggle, wholeNumber } from "../core/option-kinds.js";
import { EXIT, formatsOption, serverKey } from "../core/options.js";
import { toMessage } from "../core/reply.js";
import type { Format } from "../formats/format.js";
import { parseOutput } from "../formats/parser.js";
import { loadFormats } from "../formats/plugin-module.js";
import type { Registry } from "../formats/registry.js";
import { outputClosesThinking } from "../formats/thinking.js";
import { hasHabits } from "../oracle/probe.js";
import { withPublishedFormat } from "../templates/published-format.js";
import { templateFrom } from "../templates/sources.js";
import { ConformError } from "../util/errors.js";
import { stringifyJson } from "../util/json.js";
import { splitIntoChunks, unicodeEscape } from "../util/text.js";
import { decodeText, readTextFile } from "../util/text-file.js";
import { defineCommand } from "./command.js";
import { print, warn } from "./output.js";

async function findTemplateFormat(source: string, formats: Registry): Promise<Format> {
  const template = await templateFrom(source, serverKey());
  const { probed, format } = (await withPublishedFormat(formats, template, source, warn)).readTemplate(
    template,
  );
  if (format) return format;
  const why =
    !hasHabits(probed) && probed.error
      ? `it does not render without a binary (${probed.error})`
      : "no format reads its calls back, or it writes none";
  throw new ConformError(`the template of ${source} shows no format: ${why}. Name one with --format`);
}

export const parseCommand = defineCommand({
  usage: "parse [file]",
  describe: "Read raw model output with a reference parser, and print the assistant message",
  options: {
    file: positional(text("The raw output. Default: standard input")),
    formats: formatsOption,
    format: text("The format's id. Default: worked out from the output"),
    template: named(
      "a template",
      "Take the format from this template: a file, GGUF, recording, URL or Hugging Face id",
    ),
    tools: file("JSON file with the tools, whose schemas type the arguments"),
    thinkingOpen: toggle("The prompt ended inside a think block"),
    chunk: wholeNumber(1, 2 ** 30, "Feed the parser this many characters at a time"),
  },
  examples: [["$0 parse --format qwen3-coder --tools tools.json output.txt"]],
  async run(options) {
    if (options.format !== undefined && options.template !== undefined)
      throw new ConformError("give either --format or --template, not both");
    const formats = await loadFormats(options.formats);
    const ofId = options.format === undefined ? undefined : formats.get(options.format);
    const ofTemplate =
      options.template === undefined ? undefined : await findTemplateFormat(options.template, formats);
    const tools = options.tools === undefined ? [] : await loadTools(options.tools, warn);
    const output =
      options.file && options.file !== "-"
        ? readTextFile(options.file)
        : decodeText(await buffer(process.stdin), "standard input");
    const format = ofId ?? ofTemplate ?? formats.recognise({ output });
    if (!format)
      throw new ConformError(
        `the output does not show its format. Name it with --format: ${formats.formats.map(({ id }) => id).join(", ")}`,
      );

    const chunks = options.chunk ? splitIntoChunks(output, options.chunk) : output;
    // Who gives a template has not seen its prompt, so the output has to show whether that opened the thinking.
    const thinkingOpen = options.thinkingOpen ?? (ofTemplate && outputClosesThinking(format, output));
    const { reply, malformations } = parseOutput(format, chunks, { tools, thinkingOpen });
    // JSON leaves these as they are, and a terminal would obey them.
    print(stringifyJson(toMessage(reply), 2).replace(/[\x7f-\x9f]/g, unicodeEscape));
    for (const { offset, message } of malformations.slice(0, 10))
      warn(`malformed-output at character ${offset}: ${message}`);
    if (
      [reply.content, reply.reasoning].some((part) => part.trim().includes("\r\n")) ||
      reply.calls.some((call) => call.arguments.includes("\\r\\n"))
    )
      warn("CRLF line ends were kept in the text. If an editor put them there, save the file with LF");
    return malformations.every(({ intentClear }) => intentClear) ? EXIT.conforms : EXIT.differs;
  },
});
