import { basename } from "node:path";
import { decodeRequest } from "../../apis/body.js";
import { dialectOfExchange } from "../../apis/dialects.js";
import { readVerbose } from "../../llama/verbose.js";
import type { Exchange, SideEvidence, WireExchange } from "../../model/exchange.js";

export type Warn = (message: string) => void;

/** An exchange from another tool's file, with whatever evidence that file holds beside the wire. */
export type Imported = WireExchange & SideEvidence;

export type Importer = (file: string, warn: Warn) => AsyncIterable<Imported>;

export const pathOf = (url: string): string => url.replace(/^\w+:\/\/[^/]*/, "").replace(/[?#].*/s, "");

/** Numbers a file's exchanges, and adds what `__verbose` shows. */
export async function* numbered(file: string, imports: AsyncIterable<Imported>): AsyncGenerator<Exchange> {
  let number = 0;
  for await (const exchange of imports) {
    number++;
    const { api, decodeReply } = dialectOfExchange(exchange);
    const { attempt, envelope } = decodeReply(exchange, decodeRequest(exchange.request) ?? {});
    const { prompt, raw: shown } = readVerbose(envelope, attempt.mode === "streamed");
    const raw = exchange.raw ?? shown;
    const rawMissing = raw
      ? undefined
      : (exchange.rawMissing ??
        (api === "chat"
          ? "such a file has it only for whole replies of a server run with --verbose"
          : "this API never carries it. Record with conform record -- llama-server ARGS"));
    yield { ...exchange, id: `${basename(file)}#${number}`, number, prompt, raw, rawMissing };
  }
}
