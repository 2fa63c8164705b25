// How an engine is named as a target of `run`. Its flag, its library option and their checks are derived from this.
import type { Subject } from "../core/subject.js";
import type { Opinion } from "../replay/opinion.js";
import type { CreateEngineTarget } from "../replay/targets/engine-target.js";

export interface Replay<Option extends string = string> {
  /** The library's option. It takes a list, and each entry may be written `LABEL=VALUE`. */
  option: Option;
  /** The command line's flag, without its dashes. */
  flag: string;
  /** What it takes, as the rest of a sentence: "a binary". */
  takes: string;
  /** What stands for its value in an example: `BIN`. */
  placeholder: string;
  help: string;
  /** What a sentence calls that which is run: "vLLM's parsers". */
  runs: string;
  /** The files that it, or its script, adds to an export. A later export into that folder removes them. */
  bundleFiles?: readonly string[];
  /** It renders no prompt, so a request without an output shows nothing on it. */
  onlyParses?: boolean;
  /**
   * Only an engine that has this takes flags after `--`, and the user's template.
   * Any other finds both in the model that `--model` names.
   */
  sortFlags?(args: readonly string[]): UserFlags;
  /** Starts nothing. The targets that come from one call share their servers, of which `jobs` work at once. */
  load(jobs?: number): Promise<CreateEngineTarget>;
}

/** The flags with which the user runs a server, sorted by what they mean to a replay. */
export interface UserFlags {
  modelFile?: string;
  templateFile?: string;
  /** A folder, or an id on a hub. Its template counts where no other is given. */
  modelFolder?: string;
  /** Those that affect templates and parsing, with their values. */
  passed: string[];
  /** The names of the others. Their values may be keys. */
  leftOut: string[];
  /** Why a run cannot stand for a server with these flags. */
  refusal?: string;
}

/** Writes a case as a test for the engine's own source tree. */
export interface TestWriter {
  /** Why the subject cannot be written as a test, if it cannot. */
  lackOfCppTest(subject: Subject, opinion: Opinion): string | undefined;
  cppTest(subject: Subject, opinion: Opinion): string;
}
