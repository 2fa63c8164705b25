// For tools-before-format: the client gets nothing of a reply until it is known that no other will take its place.
import type { Decide, Rewriter, RewriteSummary } from "./edits.js";

export class WithholdingRewriter implements Rewriter {
  readonly holdsHead = true;
  readonly #parts: Buffer[] = [];
  #withheld = false;

  constructor(readonly inner?: Rewriter) {}

  get status(): number | undefined {
    return this.inner?.status;
  }

  get contentType(): string | undefined {
    return this.inner?.contentType;
  }

  get outcome(): RewriteSummary {
    return this.#withheld ? { withheld: "format" } : (this.inner?.outcome ?? {});
  }

  push(chunk: Buffer): Buffer {
    this.#parts.push(this.inner?.push(chunk) ?? chunk);
    return Buffer.alloc(0);
  }

  async end(decide: Decide): Promise<Buffer> {
    this.#withheld = (await decide())?.askAgain ?? false;
    if (this.#withheld) return Buffer.alloc(0);
    const rest = await this.inner?.end(decide);
    return Buffer.concat(rest ? [...this.#parts, rest] : this.#parts);
  }
}
