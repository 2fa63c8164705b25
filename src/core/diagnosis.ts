// What `conform doctor` found, as its `--json` writes it.
import type { AdapterName } from "./adapters.js";
import type { Finding } from "./result.js";

export const DIAGNOSIS_VERSION = 1;

export interface Fix {
  /** Flags to give the server, after its others. */
  server_args?: string[];
  /** The names of flags to take out of the server's command. */
  dropped_args?: string[];
  /** Environment variables to give the server. */
  variables?: Record<string, string>;
  /** The file to give the server as its template. */
  template?: string;
  /** The label of the server to run in place of the first. */
  build?: string;
  adapters?: AdapterName[];
  repair?: boolean;
  /** The file for `conform record --config`, which holds `adapters` and `repair`. */
  config?: string;
  verified_on: "puppet" | "live";
  /** Each change, in a sentence. */
  steps: string[];
  /** What the fix costs, and what of it could not be tried. */
  caveats: string[];
  /** The whole of it, for a POSIX shell. */
  command: string;
}

export interface Check {
  /** An agent's name, or the id of a case or an exchange. */
  subject: string;
  verdict: "works" | "fixable" | "broken";
  /** Its faults, each once. Where it works, its warnings. */
  findings: Finding[];
  /** Why it fails, in a sentence. Where it is broken, that is a fault which nothing cured. */
  cause?: string;
  fix?: Fix;
  /** Where it is broken: what cures its other faults. */
  partial_fix?: Fix;
  /** Where it works: what cures its warnings. */
  optional_fix?: Fix;
  /** The changes that were tried in vain. */
  tried: string[];
  /** Where it is broken: what the findings suggest. None of it has been seen to help. */
  advice?: string[];
  /** Where it is broken: the commands that shrink the failure, and make a bundle for the server's maintainers. */
  report_commands?: string[];
  /** Other exchanges that have the same faults. */
  similar?: string[];
  note?: string;
}

export interface Diagnosis {
  version: typeof DIAGNOSIS_VERSION;
  checks: Check[];
  /** What holds for all checks, such as the flags that were left aside. */
  notes: string[];
}
