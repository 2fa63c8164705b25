import type { RuleOptions } from "../../replay/config.js";
import type { TargetOptions } from "../../replay/targets/options.js";

type UsedTargetOptions = Omit<
  TargetOptions,
  "parser" | "parserCmd" | "cuts" | "seed" | "stream" | "serverArgs"
>;

export interface DoctorOptions extends UsedTargetOptions, RuleOptions {
  /** Recordings, cases or folders, whose failures are examined. */
  paths?: readonly string[];
  /** Agents' names, or recordings of other agents. Default: all known agents, unless there are `paths`. */
  client?: readonly string[];
  /** The command line that starts your llama-server, Ollama or vLLM. It is read, and never run with your model. */
  command?: readonly string[];
  /** In place of `command`: only the flags, which go with `llamaServer`. */
  serverArgs?: readonly string[];
  /** The folder for the files of fixes. Default: `conform-fixes`. */
  out?: string;
  /** Also writes the diagnosis into this file. */
  json?: string;
  /** Gets a line on each thing that is being checked or tried. */
  onStep?(text: string): void;
  /** Called after each request has been tried. */
  onTrial?(): void;
}
