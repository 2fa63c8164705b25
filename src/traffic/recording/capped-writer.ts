// Keeps a folder of recordings under a size. A long run is written as several files, so that the oldest can go.
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { WireExchange } from "../../core/exchange.js";
import { type ExchangeSink, isRecorderName, type RecordingWriter, type StorableEvidence } from "./writer.js";

/** So at most this share of the recordings goes at a time. */
const FILES_IN_FOLDER = 8;

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export class CappedWriter implements ExchangeSink {
  #current: RecordingWriter;
  /** An exchange's evidence goes into the file that has the exchange. */
  readonly #awaitingEvidence = new Map<number, RecordingWriter>();

  constructor(
    readonly openFile: (firstNumber: number) => RecordingWriter,
    firstNumber: number,
    readonly maxBytes: number,
  ) {
    this.#current = openFile(firstNumber);
  }

  get path(): string {
    return this.#current.path;
  }

  exchange(number: number, wire: WireExchange): void {
    const full = this.#current;
    const size = sizeOf(full.path);
    if (size > this.maxBytes / FILES_IN_FOLDER) {
      this.#current = this.openFile(number);
      this.#closeIfDone(full);
    }
    const isFirstInFile = this.#current.isEmpty;
    this.#current.exchange(number, wire);
    this.#awaitingEvidence.set(number, this.#current);
    if (isFirstInFile) this.#makeRoom();
  }

  evidence(number: number, evidence: StorableEvidence): void {
    const writer = this.#awaitingEvidence.get(number);
    this.#awaitingEvidence.delete(number);
    try {
      writer?.evidence(number, evidence);
    } finally {
      if (writer) this.#closeIfDone(writer);
    }
  }

  close(): void {
    for (const writer of this.#listOpen()) writer.close();
  }

  #listOpen(): RecordingWriter[] {
    return [this.#current, ...this.#awaitingEvidence.values()];
  }

  #closeIfDone(writer: RecordingWriter): void {
    if (!this.#listOpen().includes(writer)) writer.close();
  }

  /** Only files with the names that a recorder gives are counted and deleted, so renaming one keeps it. */
  #makeRoom(): void {
    const { folder, path } = this.#current;
    const open = this.#listOpen().map((writer) => writer.path);
    const newestFirst = readdirSync(folder)
      .filter(isRecorderName)
      .map((name) => join(folder, name))
      .filter((file) => file !== path)
      .map((file) => ({ file, time: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time);
    // The current file may outgrow its share by one exchange, so it is counted twice.
    let total = (2 * this.maxBytes) / FILES_IN_FOLDER;
    for (const { file } of newestFirst) {
      total += sizeOf(file);
      if (total > this.maxBytes && !open.includes(file)) rmSync(file, { force: true });
    }
  }
}
