// Lists the files in folders, and in the folders that they link to.
import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { ConformError, explaining } from "./errors.js";

/** Any other name may be that of a case, a log or a folder, as `llama.cpp` and `v1.2` are. */
const NEVER_AN_INPUT = /\.(?:jinja|gguf|md|html|xml|png|jpe?g|svg|pdf|[cm]?js|ts|py|sh)$/i;

const withSeparator = (folder: string): string => (folder.endsWith(sep) ? folder : folder + sep);

export class FolderWalk {
  readonly #visited = new Set<string>();
  readonly #linkedFolders: string[] = [];

  constructor(readonly ignores: (path: string) => boolean) {}

  /** Leaves linked folders to `linkedFiles`. */
  filesIn(folder: string): string[] {
    const entries = explaining(`cannot read ${folder}`, () => readdirSync(folder, { withFileTypes: true }));
    this.#visited.add(realpathSync(folder));
    return entries
      .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (this.ignores(path)) return [];
        if (entry.isDirectory()) return this.#filesInNew(path);
        if (entry.isSymbolicLink()) return this.#follow(path);
        // Reading a pipe or a socket would never end.
        return entry.isFile() ? [path] : [];
      });
  }

  /** Called last, so that a case which also has a path without links keeps that path as its id. */
  linkedFiles(): string[] {
    const files: string[][] = [];
    // The list grows as links are found inside linked folders.
    for (const link of this.#linkedFolders) {
      const leadsUp = realpathSync(dirname(link)).startsWith(withSeparator(realpathSync(link)));
      if (!leadsUp) files.push(this.#filesInNew(link));
    }
    return files.flat();
  }

  #filesInNew(folder: string): string[] {
    const real = explaining(`cannot read ${folder}`, () => realpathSync(folder));
    return this.#visited.has(real) ? [] : this.filesIn(folder);
  }

  #follow(link: string): string[] {
    if (!existsSync(link)) {
      if (NEVER_AN_INPUT.test(link)) return [];
      throw new ConformError(
        `${link} is a link to ${readlinkSync(link)}, which cannot be reached. Mend the link or remove it`,
      );
    }
    const stats = statSync(link);
    if (stats.isDirectory()) this.#linkedFolders.push(link);
    return stats.isFile() ? [link] : [];
  }
}
