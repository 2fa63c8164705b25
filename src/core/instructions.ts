/** One thing to do, in the place where the user has set something up. */
export interface Instruction {
  /** In whole sentences. */
  text: string;
  /** The path of a file that the doctor has written for it. Where secrets are masked, `~` is the home folder. */
  file?: string;
  /** What to look at or to copy: a small diff, a short file, or some flags. */
  excerpt?: string;
  /** For the user's shell, in their order. */
  commands?: string[];
}
