import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { ConformError } from "../util/errors.js";
import { readTextFile } from "../util/text-file.js";

function isInside(folder: string, path: string): boolean {
  const step = relative(folder, path);
  return !isAbsolute(step) && step.split(sep)[0] !== "..";
}

/** Whether this source of a template is a running server. */
export const isServerAddress = (source: string): boolean =>
  !existsSync(source) && /^https?:\/\/|^[\w.-]+:\d+/i.test(source);

/** Jinja reads every line end as \n, so a checkout with CRLF must render the same. */
export const readTemplateFile = (path: string): string => readTextFile(path).replaceAll("\r\n", "\n");

/** Reads a case's template from beside it or from the templates folder, and from nowhere else. */
export function findTemplate(name: string, caseFile: string, templatesDir?: string): string | undefined {
  const ownFolder = dirname(caseFile);
  for (const folder of templatesDir ? [ownFolder, templatesDir] : [ownFolder]) {
    const path = resolve(folder, name);
    // Links in the templates folder are the user's own. Those beside a case may be a stranger's.
    const linksOut =
      folder === ownFolder && existsSync(path) && !isInside(realpathSync(folder), realpathSync(path));
    if (!isInside(folder, path) || linksOut)
      throw new ConformError(`${caseFile}: the template ${name} lies outside the case's folder`);
    if (existsSync(path)) return readTemplateFile(path);
  }
  return undefined;
}
