// Cuts a stream into its events as it arrives, so that an event that is not changed can go out as it came.

import type { Frames } from "../../apis/reply-shape.js";
import { parseAsWrittenWithinLimit } from "../../core/nesting.js";
import { asObject, type JsonObject, stringifyJson } from "../../util/json.js";

export interface Frame {
  /** Its bytes, one character each. */
  bytes: string;
  name?: string;
  data: string;
  /** Empty where the data is no JSON object. */
  event: JsonObject;
}

export class FrameSplitter {
  readonly #afterEvent: RegExp;
  readonly #endsEvent: RegExp;
  /** The bytes of an event that is not complete. */
  partial = "";

  constructor(readonly frames: Frames) {
    this.#afterEvent = new RegExp(`(?<=${frames.boundary.source})`);
    this.#endsEvent = new RegExp(`${frames.boundary.source}$`);
  }

  push(chunk: Buffer): Frame[] {
    const pieces = (this.partial + chunk.toString("latin1")).split(this.#afterEvent);
    this.partial = this.#endsEvent.test(pieces.at(-1) ?? "") ? "" : (pieces.pop() ?? "");
    return pieces.map((bytes) => {
      const [{ name, data = "" } = {}] = this.frames.readEvents(Buffer.from(bytes, "latin1").toString());
      return { bytes, name, data, event: asObject(parseAsWrittenWithinLimit(data)) };
    });
  }
}

/** The bytes of the events that take a frame's place. */
export function rewriteFrame({ write }: Frames, { bytes, event }: Frame, events: JsonObject[]): string {
  const isSame =
    events.length === 1 && (events[0] === event || stringifyJson(events[0]) === stringifyJson(event));
  return isSame ? bytes : Buffer.from(events.map(write).join("")).toString("latin1");
}
