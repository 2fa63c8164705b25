import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTemplateFile } from "./files.js";
import { TEMPLATE_FILES } from "./hub.js";

/** A template in a file of its own wins over the one in the config, as it does for the model's server. */
export function fromModelFolder(folder: string): string | undefined {
  for (const [name, readText] of TEMPLATE_FILES) {
    const template = existsSync(join(folder, name)) && readText(readTemplateFile(join(folder, name)));
    if (template) return template;
  }
  return undefined;
}
