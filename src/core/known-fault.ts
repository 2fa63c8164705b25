/** A fault of an engine that has a name, and a case of that name in `cases/faults`. */
export interface KnownFault {
  name: string;
  /** A finding has one of these, or a fingerprint that begins with one. */
  fingerprints: string[];
  /** The release that no longer has it, as the end of a sentence. */
  goneBy?: string;
  // A fingerprint is shared by faults of one kind. All of the following that are given must fit too.
  formats?: string[];
  template?: RegExp;
  output?: RegExp;
  /** Fits the tools of the request, as compact JSON. */
  tools?: RegExp;
  /** Fits the text that the grammar demanded in place of the output. */
  demanded?: RegExp;
  /** What the server makes of a string that the model wrote. */
  alters?(written: string): string;
}
