import { clip } from "../util/text.js";

/** Text that shows a fault, and where it stands. */
export interface Quote {
  /** Such as `raw`, `content`, `prompt`, `event 3` or `request.messages[2]`. */
  in: string;
  offset: number;
  text: string;
}

export function quote(source: string, text: string, offset = 0): Quote {
  return { in: source, offset, text: clip(text.slice(offset), 240) };
}
