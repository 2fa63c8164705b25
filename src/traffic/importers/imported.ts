import { basename } from "node:path";
import { dialectOfExchange } from "../../apis/dialects.js";
import type { Exchange, SideEvidence, WireExchange } from "../../core/exchange.js";
import type { Warn } from "../../core/options.js";
import { identifyEngine, readReplyEvidence } from "../../engines/registry.js";
import { withoutEchoedKeys } from "../echoed-keys.js";

/** An exchange from another tool's file, with whatever evidence that file holds beside the wire. */
export type Imported = WireExchange & SideEvidence;

/** `onDamage` is told of a part of the file that is cut off or damaged, and may have shown a fault. */
export type Importer = (file: string, warn: Warn, onDamage: Warn) => AsyncIterable<Imported>;

export const pathOf = (url: string): string => url.replace(/^\w+:\/\/[^/]*/, "").replace(/[?#].*/s, "");

/** Numbers a file's exchanges, and adds what their replies carry. */
export async function* numbered(file: string, imports: AsyncIterable<Imported>): AsyncGenerator<Exchange> {
  let number = 0;
  for await (const imported of imports) {
    const exchange = withoutEchoedKeys(imported);
    number++;
    const { api } = dialectOfExchange(exchange);
    const shown = readReplyEvidence(api, exchange);
    const prompt = shown?.prompt;
    const raw = exchange.raw ?? shown?.raw;
    const rawMissing = raw
      ? undefined
      : (exchange.rawMissing ?? shown?.rawMissing ?? identifyEngine(exchange).explainMissingOutput(api));
    yield { ...exchange, id: `${basename(file)}#${number}`, number, prompt, raw, rawMissing };
  }
}
