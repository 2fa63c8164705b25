// The client gets nothing of a reply until it is known that no other will take its place.
import { type Decide, NOTHING, type Rewriter, type RewriteSummary } from "./edits.js";

/** As it stands, it is for tools-before-format. */
export class WithholdingRewriter implements Rewriter {
  readonly holdsHead = true;
  /** What the client gets if the reply is not withheld. */
  protected readonly due: Buffer[] = [];
  #withheld: RewriteSummary["withheld"];

  constructor(readonly inner?: Rewriter) {}

  get status(): number | undefined {
    return this.inner?.status;
  }

  get contentType(): string | undefined {
    return this.inner?.contentType;
  }

  get outcome(): RewriteSummary {
    return this.#withheld ? { withheld: this.#withheld } : (this.inner?.outcome ?? {});
  }

  push(chunk: Buffer): Buffer {
    this.due.push(this.inner?.push(chunk) ?? chunk);
    return NOTHING;
  }

  async end(decide: Decide): Promise<Buffer> {
    this.#withheld = await this.findReasonToWithhold(decide);
    if (this.#withheld) return NOTHING;
    return Buffer.concat([...this.due, (await this.inner?.end(decide)) ?? NOTHING]);
  }

  protected async findReasonToWithhold(decide: Decide): Promise<RewriteSummary["withheld"]> {
    return (await decide())?.askAgain ? "format" : undefined;
  }
}
