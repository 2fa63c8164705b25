// For rename-parameters: a reply is held from its first call, whose arguments may have to get their names back.
import type { EventGist } from "../../apis/reply-shape.js";
import type { ReplyWatch } from "./edits.js";

export class CallWatch implements ReplyWatch {
  #hasCall = false;

  constructor(readonly inner?: ReplyWatch) {}

  get found(): boolean {
    return this.#hasCall || (this.inner?.found ?? false);
  }

  get holds(): boolean {
    return this.#hasCall || (this.inner?.holds ?? false);
  }

  add(gist: EventGist): void {
    this.#hasCall ||= gist.calls ?? false;
    this.inner?.add(gist);
  }

  addParseError(): void {
    this.inner?.addParseError();
  }
}
