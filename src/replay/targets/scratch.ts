// A folder for all that a Python engine writes, so that a run leaves nothing in the user's home.
import { makeTemporaryFolder, removeTemporaryFolder } from "../../puppet/temporary-folder.js";

const FOLDER_VARIABLES = [
  ...["TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HF_HOME", "TRITON_HOME", "FLASHINFER_WORKSPACE_BASE"],
  ...["VLLM_CACHE_ROOT", "VLLM_CONFIG_ROOT", "SGLANG_CACHE_DIR"],
];

/** Settings for a real model, such as a key or a logging service. */
const USERS_SETTING = /^(?:VLLM|SGLANG|SGL|OTEL)_/;

export class Scratch {
  #folder: string | undefined;

  /** It is made when it is first needed. */
  get folder(): string {
    this.#folder ??= makeTemporaryFolder("conform-engine-");
    return this.#folder;
  }

  /** `HOME` stays, since a Python may find its packages there. */
  get env(): NodeJS.ProcessEnv {
    const kept = Object.entries(process.env).filter(([name]) => !USERS_SETTING.test(name));
    return Object.fromEntries([...kept, ...FOLDER_VARIABLES.map((name) => [name, this.folder])]);
  }

  remove(): void {
    if (this.#folder !== undefined) removeTemporaryFolder(this.#folder);
    this.#folder = undefined;
  }
}
