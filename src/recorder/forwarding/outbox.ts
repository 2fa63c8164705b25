import type { MessagePort, Worker } from "node:worker_threads";

const BATCH_MS = 20;

/** Waking another thread costs as much as forwarding a request, so messages that can wait go in batches. */
export class Outbox<Message> {
  readonly #waiting: Message[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(readonly port: MessagePort | Worker) {}

  /** An urgent message takes those before it along, so the order holds. */
  send(message: Message, urgent: boolean): void {
    this.#waiting.push(message);
    if (urgent) this.#flush();
    else this.#timer ??= setTimeout(() => this.#flush(), BATCH_MS);
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.port.postMessage(this.#waiting.splice(0));
  }
}
