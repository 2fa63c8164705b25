// A folder for all that a Python engine writes, so that a run leaves nothing in the user's home.
import { makeTemporaryFolder, removeTemporaryFolder } from "../../puppet/temporary-folder.js";

/** Those of Python, and of the libraries that any engine may load. */
const FOLDER_VARIABLES = [
  "TMPDIR",
  "TEMP",
  "TMP",
  "XDG_CACHE_HOME",
  "XDG_CONFIG_HOME",
  "HF_HOME",
  "TRITON_HOME",
  "FLASHINFER_WORKSPACE_BASE",
];
const TRACING_PREFIX = "OTEL_";

export interface OwnVariables {
  /** How the engine's settings for a real model begin, such as a key or a logging service. They are left out. */
  prefixes?: readonly string[];
  /** Those that name a folder in which it writes. */
  folders?: readonly string[];
}

export class Scratch {
  #folder: string | undefined;

  constructor(readonly own: OwnVariables = {}) {}

  /** It is made when it is first needed. */
  get folder(): string {
    this.#folder ??= makeTemporaryFolder("conform-engine-");
    return this.#folder;
  }

  /** `HOME` stays, since a Python may find its packages there. */
  get env(): NodeJS.ProcessEnv {
    const { prefixes = [], folders = [] } = this.own;
    const isUsersSetting = (name: string) =>
      [TRACING_PREFIX, ...prefixes].some((start) => name.startsWith(start));
    const kept = Object.entries(process.env).filter(([name]) => !isUsersSetting(name));
    return Object.fromEntries([
      ...kept,
      ...[...FOLDER_VARIABLES, ...folders].map((name) => [name, this.folder]),
    ]);
  }

  remove(): void {
    if (this.#folder !== undefined) removeTemporaryFolder(this.#folder);
    this.#folder = undefined;
  }
}
