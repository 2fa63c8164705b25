// The streams of the Messages and Responses APIs in a verbose log. Most of their events name no stream.
import type { Api } from "../../../core/request.js";

export interface LoggedReply {
  api: Api;
  streamed: boolean;
  body: string;
  /** It overlapped another stream, so some of its events may be that one's. */
  mixed?: boolean;
}

const FIRST_EVENT = /^(?:message_start|response\.created)$/;
const LAST_EVENT = /^(?:message_stop|response\.(?:completed|incomplete|failed)|error)$/;

/** The streams of one API. */
export class EventStreams {
  #open: LoggedReply[] = [];
  #latest: LoggedReply | undefined;
  /** The server has been idle since these began. The log does not say when a client has hung up. */
  #stale: LoggedReply[] = [];

  constructor(readonly api: Api) {}

  get open(): readonly LoggedReply[] {
    return this.#open;
  }

  noteIdle(): void {
    this.#stale = this.#open;
  }

  /** Returns the stream that this event begins, if it begins one. */
  add(name: string, text: string): LoggedReply | undefined {
    const begun = FIRST_EVENT.test(name) ? { api: this.api, streamed: true, body: "" } : undefined;
    if (begun) {
      this.#open = [...this.#open.filter((stream) => !this.#stale.includes(stream)), begun];
      if (this.#open.length > 1) for (const stream of this.#open) stream.mixed = true;
      this.#latest = begun;
    }
    const [stream] = this.#open;
    if (stream) stream.body += text;
    else if (this.#latest) this.#latest.mixed = true;
    if (LAST_EVENT.test(name)) this.#open = this.#open.slice(1);
    return begun;
  }
}
