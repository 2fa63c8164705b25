// What `conform doctor` found, as its `--json` writes it.
import type { AdapterName } from "./adapters.js";
import type { Instruction } from "./instructions.js";
import type { EngineIdentity, Finding } from "./result.js";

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
  /** The file for `conform proxy --config`, which holds `adapters` and `repair`. */
  config?: string;
  verified_on: "puppet" | "live" | "recording";
  /** Each change, in a sentence. */
  steps: string[];
  /** What the fix costs, and what of it could not be tried. */
  caveats: string[];
  /** The whole of it, for the user's shell. With `instructions`, it has their commands, and a step may be left to do by hand. */
  command: string;
  /** How to apply it where the server or the model is set up. Absent where `command` says it all. */
  instructions?: Instruction[];
  /** Checks the running server, once the fix has been applied. */
  check_command?: string;
}

/** The one set of changes for a server. It was tried as a whole. */
export interface Cure extends Fix {
  /** The subjects that work with it, also those that work without it. */
  serves: string[];
}

export const ABILITIES = ["starts", "reads", "edits", "parallel-calls", "cache", "context"] as const;

/** One thing that an agent needs. */
export interface Ability {
  name: (typeof ABILITIES)[number];
  /** `fixable` works with the cure. `limited` is no reason to fail, such as a cache that is lost. */
  state: "works" | "fixable" | "broken" | "limited" | "unchecked";
  /** What the state leaves unsaid, such as why it is limited. */
  note?: string;
}

/** What is known of a finding beyond its message. */
export interface FindingDetail {
  /** That of the finding. */
  fingerprint: string;
  /** The only tools that it touches. */
  tools?: string[];
  /** With `tools`: the model cannot call them rightly. Otherwise it only knows less about them. */
  stops_calls?: boolean;
  /** The line of the user's template that loses or refuses something, from 1. */
  template_line?: { number: number; text: string };
}

/** A change that a server needs, and that cannot be tried with only its address. */
export interface UntriedChange {
  need: "raise-context" | "replace-model" | "replace-template" | "enable-tools" | "change-setting";
  /** For `raise-context`: the tokens to give each request. */
  context_size?: number;
  /** The change, in a sentence or two. */
  step: string;
  /** How to make it where the server is set up. */
  instructions?: Instruction[];
  /** Checks the server again, once it has been changed. */
  check_command: string;
}

/** The set-up on which a subject was checked, before any change. */
export interface CheckedOn {
  /** The server's label. For a recording, the build that it names. */
  server?: string;
  /** What the server says that it is. */
  engine?: EngineIdentity;
  /** Its name, or the file from which its header was read. */
  model?: string;
  /** Absent where the server has a template of its own that it does not show. */
  template?: { source: string; sha256: string };
  /** `recording` also stands for an agent's log or a pasted text. */
  evidence: Fix["verified_on"];
}

export interface Check {
  /** An agent's name, or the id of a case or an exchange. */
  subject: string;
  verdict: "works" | "fixable" | "broken";
  checked_on?: CheckedOn;
  /** What could not be known, and must hold for it to work, with its fix if it has one. It begins with "if". */
  condition?: string;
  /** Its faults, each once. Where it works, its warnings. */
  findings: Finding[];
  /** Why it fails, in a sentence. Where it is broken, that is a fault which nothing cured. */
  cause?: string;
  /** For an agent: what works, and what does not. */
  abilities?: Ability[];
  details?: FindingDetail[];
  /** This build cannot read even the plainest call of the model, so a newer one is the first thing to try. */
  needs_newer_server?: boolean;
  fix?: Fix;
  /** Where it is broken: what cures its other faults. */
  partial_fix?: Fix;
  /** Where it works: what cures its warnings. */
  optional_fix?: Fix;
  /** The changes that were tried in vain. */
  tried: string[];
  /** Where it is broken: what the findings suggest. None of it has been seen to help. */
  advice?: string[];
  /** Where it is broken on a live server: the changes that only the server's owner can make. `advice` has them in words. */
  untried?: UntriedChange[];
  /** Where it is broken: the commands that shrink the failure, and make a bundle for the server's maintainers. */
  report_commands?: string[];
  /** Other exchanges that have the same faults. */
  similar?: string[];
  note?: string;
  /** Against a baseline: a failure that it lacks, one that it lists, or a pass where it lists a failure. */
  baseline?: "new" | "known" | "fixed";
}

export interface Diagnosis {
  version: typeof DIAGNOSIS_VERSION;
  /** When the checks ended, in ISO 8601. */
  checked_at?: string;
  checks: Check[];
  /** Absent if nothing needs it, if nothing helped, or if the subjects need cures on different set-ups. */
  fix?: Cure;
  /** What holds for all checks, such as the flags that were left aside. */
  notes: string[];
}
