import { fileURLToPath } from "node:url";
import type { Observation } from "../../core/observation.js";
import type { Subject } from "../../core/subject.js";
import { genericTraits } from "../../engines/generic.js";
import type { Plugin } from "../../formats/plugin-module.js";
import type { Registry } from "../../formats/registry.js";
import { asArray } from "../../util/json.js";
import { splitIntoChunks } from "../../util/text.js";
import type { ParserCommand } from "../plugins/parser-process.js";
import { SupervisedParser } from "../plugins/supervised-parser.js";
import type { Target } from "../target.js";
import { readByReference } from "./reference.js";
import { CHUNK_CHARACTERS, loadScript } from "./scripted.js";

const HOST = fileURLToPath(new URL("../../../dist/replay/plugins/host.js", import.meta.url));

export interface PluginOptions {
  label: string;
  formats: Registry;
  templatesDir?: string;
  timeoutMs?: number;
}

/** Someone else's parser. It gets each output whole, and then in chunks. */
export class CommandTarget implements Target {
  readonly label: string;
  readonly #parser: SupervisedParser;

  constructor(
    readonly command: ParserCommand,
    readonly options: PluginOptions,
  ) {
    this.label = options.label;
    this.#parser = new SupervisedParser(command, options);
  }

  async observe(subject: Subject): Promise<Observation> {
    const script = loadScript(subject, this.options.formats, this.options.templatesDir);
    if ("skipped" in script) return script;
    const { raw, stopString, format, thinkingOpen, template } = script;
    const attempts = await this.#parser.attempt(
      [false, true].map((stream) => ({
        attempt: { mode: stream ? "chunked" : "whole", raw, stopString },
        request: {
          format: format.id,
          output: raw,
          chunks: stream ? splitIntoChunks(raw, CHUNK_CHARACTERS) : [raw],
          stream,
          tools: asArray(subject.request.tools),
          thinking_open: thinkingOpen,
          cut_off: subject.cutOff,
        },
      })),
    );
    if ("skipped" in attempts) return attempts;
    return { author: "script", parser: "plug-in", engine: genericTraits, serverArgs: [], template, attempts };
  }

  close(): Promise<void> {
    return this.#parser.stop();
  }
}

/** A module's own `parse`, or else our reading of the formats that it declares. */
export function moduleTarget({ path, parses, formats: declared }: Plugin, options: PluginOptions): Target {
  if (parses) return new CommandTarget([process.execPath, HOST, path], options);
  return {
    label: options.label,
    async observe(subject) {
      const script = loadScript(subject, options.formats, options.templatesDir);
      if ("skipped" in script) return script;
      if (!declared.includes(script.format)) return { skipped: "The module does not declare this format." };
      return readByReference(subject, script, ["whole", "chunked"]);
    },
  };
}
