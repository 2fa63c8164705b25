// Where exchanges go: into a file, into files that are kept under a size, or only to the main thread.
import type { Exchange, WireExchange } from "../../core/exchange.js";
import type { Warn } from "../../core/options.js";
import { CappedWriter } from "../../traffic/recording/capped-writer.js";
import { type ExchangeSink, RecordingWriter, type StorableEvidence } from "../../traffic/recording/writer.js";
import { displayUrl } from "../../util/http.js";
import type { Settings } from "./messages.js";

export type PassedExchange = WireExchange & StorableEvidence & Pick<Exchange, "number">;

/** Passes each exchange on once its evidence is in. */
function passing(pass: (exchange: PassedExchange) => void, inner?: ExchangeSink): ExchangeSink {
  const waiting = new Map<number, WireExchange>();
  return {
    path: inner?.path,
    exchange(number, wire) {
      // First, since no evidence follows an exchange that could not be written.
      inner?.exchange(number, wire);
      waiting.set(number, wire);
    },
    evidence(number, evidence) {
      const wire = waiting.get(number);
      waiting.delete(number);
      if (wire) pass({ ...wire, ...evidence, number });
      inner?.evidence(number, evidence);
    },
    close: () => inner?.close(),
  };
}

export function openSink(
  { upstream, folder, maxBytes, passesExchanges, declaredFormats }: Settings,
  firstNumber: number,
  warn: Warn,
  pass: (exchange: PassedExchange) => void,
): ExchangeSink {
  if (folder === undefined) return passing(passesExchanges ? pass : () => {});
  const openFile = (number: number): RecordingWriter =>
    new RecordingWriter(folder, displayUrl(new URL(upstream)), number, warn, declaredFormats);
  const writer =
    maxBytes === undefined ? openFile(firstNumber) : new CappedWriter(openFile, firstNumber, maxBytes);
  return passesExchanges ? passing(pass, writer) : writer;
}
