/** A part of a request for which the server refuses it. */
export interface Culprit {
  /** Its place in the request as it was sent, such as `tools[2].function.parameters.properties.id.pattern`. */
  path: string;
  /** The same in words, such as `"maxLength":2000 in file_review`. */
  label: string;
  /** The tool that it belongs to. */
  tool?: string;
  /** For a keyword of a schema: that keyword with its value. */
  keyword?: string;
}
