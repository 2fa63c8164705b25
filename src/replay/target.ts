import type { Observation } from "../core/observation.js";
import type { EngineIdentity, Finding } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import type { ProbeFailure } from "../oracle/probe.js";
import type { TemplateWriter } from "../oracle/writer.js";

/** Each file, by its name. */
export type ReproFiles = Map<string, string | Buffer>;

/** Something that can turn a subject into replies: one column of the report. */
export interface Target {
  readonly label: string;
  /** It takes many subjects at once, and limits its own work. Default: one after the other. */
  readonly concurrent?: boolean;
  /** The template that the user gave it, which takes the place of a case's. */
  readonly ownTemplate?: string;
  /** Whether the subject gets a result in this column at all. Default: yes. */
  covers?(subject: Subject): boolean;
  /** Checks the set-up before any case runs. `upcoming` are the subjects that are known by then. */
  open?(upcoming?: readonly Subject[]): Promise<void>;
  /** Names its column in reports. It is called once the target is open. */
  identify?(): Promise<EngineIdentity | undefined>;
  /** Throws a ConformError if this subject could not be run. */
  observe(subject: Subject): Promise<Observation>;
  /** Finds out how the template writes on the target's own renderer. */
  probeTemplate?(template: string): Promise<TemplateWriter | ProbeFailure>;
  /** What shows the attempt with this mode without conform. `run.sh` is the file to run. */
  reproFiles?(subject: Subject, mode: string, finding?: Finding): Promise<ReproFiles>;
  close?(): Promise<void>;
}
