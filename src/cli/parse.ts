import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { parseData } from "../cases/data-file.js";
import { EXIT } from "../core/options.js";
import { toMessage } from "../core/reply.js";
import { readTool, type Tool } from "../core/request.js";
import { parseOutput } from "../formats/parser.js";
import { loadFormats } from "../formats/plugin-module.js";
import { ConformError } from "../util/errors.js";
import { asObject, isObject, stringifyJson } from "../util/json.js";
import { splitIntoChunks } from "../util/text.js";
import { decodeText, readTextFile } from "../util/text-file.js";
import { defineCommand } from "./command.js";
import { count, formatsOrParserOption, text } from "./options.js";
import { print, warn } from "./output.js";

/** A list of tools, bare or inside a request, an MCP `tools/list` result, or its JSON-RPC reply. */
const toolList = z.preprocess(
  (file) => (isObject(file) ? asObject(file.result ?? file).tools : file),
  z.array(
    z
      .unknown()
      .transform(readTool)
      .refine(({ name }) => name !== "", "a tool needs a name"),
    'expected a list of tools, or an object with "tools"',
  ),
);

const loadTools = (file: string): Tool[] => parseData(readTextFile(file), file, toolList);

export const parseCommand = defineCommand(
  "parse [file]",
  "Read raw model output with a reference parser, and print the assistant message",
  (parser) =>
    parser
      .positional("file", { type: "string", describe: "The raw output. Default: standard input" })
      .options({
        formats: formatsOrParserOption,
        format: text("The format's id. Default: worked out from the output"),
        tools: text("JSON file with the tools, whose schemas type the arguments"),
        "thinking-open": { type: "boolean", describe: "The prompt ended inside a think block" },
        chunk: count("chunk", "Feed the parser this many characters at a time"),
      })
      .example("$0 parse --format qwen3-coder --tools tools.json output.txt", ""),
  async (args) => {
    const formats = await loadFormats(args.formats);
    const named = args.format === undefined ? undefined : formats.get(args.format);
    const tools = args.tools === undefined ? [] : loadTools(args.tools);
    const output =
      args.file && args.file !== "-"
        ? readTextFile(args.file)
        : decodeText(await buffer(process.stdin), "standard input");
    const format = named ?? formats.recognise({ output });
    if (!format)
      throw new ConformError(
        `the output does not show its format. Name it with --format: ${formats.formats.map(({ id }) => id).join(", ")}`,
      );

    const chunks = args.chunk ? splitIntoChunks(output, args.chunk) : output;
    const { reply, malformations } = parseOutput(format, chunks, { tools, thinkingOpen: args.thinkingOpen });
    // JSON leaves these as they are, and a terminal would obey them.
    print(
      stringifyJson(toMessage(reply), 2).replace(
        /[\x7f-\x9f]/g,
        (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
      ),
    );
    for (const { offset, message } of malformations.slice(0, 10))
      warn(`malformed-output at character ${offset}: ${message}`);
    if (
      [reply.content, reply.reasoning].some((part) => part.trim().includes("\r\n")) ||
      reply.calls.some((call) => call.arguments.includes("\\r\\n"))
    )
      warn("CRLF line ends were kept in the text. If an editor put them there, save the file with LF");
    return malformations.every(({ intentClear }) => intentClear) ? EXIT.conforms : EXIT.differs;
  },
);
