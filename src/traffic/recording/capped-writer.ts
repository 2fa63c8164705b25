// Keeps a folder of recordings under a size. A long run is written as several files, so that the oldest can go.
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { WireExchange } from "../../core/exchange.js";
import { type ExchangeSink, isRecorderName, type RecordingWriter, type StorableEvidence } from "./writer.js";

/** So at most this share of the recordings goes at a time. */
const FILES_IN_FOLDER = 8;

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
const changedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export class CappedWriter implements ExchangeSink {
  #current: RecordingWriter;
  /** An exchange's evidence goes into the file that has the exchange. */
  readonly #awaitingEvidence = new Map<number, RecordingWriter>();
  /** When each of our earlier files became full. Late evidence changes a file, but does not make it newer. */
  readonly #fullSince = new Map<string, number>();
  readonly #bytesPerFile: number;

  constructor(
    readonly openFile: (firstNumber: number) => RecordingWriter,
    firstNumber: number,
    readonly maxBytes: number,
  ) {
    this.#current = openFile(firstNumber);
    this.#bytesPerFile = maxBytes / FILES_IN_FOLDER;
  }

  get path(): string {
    return this.#current.path;
  }

  exchange(number: number, wire: WireExchange): void {
    if (this.#isFull()) this.#startFile(number);
    const isFirstInFile = this.#current.isEmpty;
    this.#current.exchange(number, wire);
    this.#awaitingEvidence.set(number, this.#current);
    if (isFirstInFile) this.#makeRoom();
  }

  evidence(number: number, evidence: StorableEvidence): void {
    const writer = this.#awaitingEvidence.get(number);
    if (!writer) return;
    this.#awaitingEvidence.delete(number);
    try {
      writer.evidence(number, evidence);
    } finally {
      this.#closeIfDone(writer);
      // Room was made only for the current file, up to its share.
      if (writer !== this.#current || this.#isFull()) this.#makeRoom();
    }
  }

  close(): void {
    for (const writer of this.#listOpen()) writer.close();
  }

  #isFull(): boolean {
    return sizeOf(this.path) > this.#bytesPerFile;
  }

  #startFile(firstNumber: number): void {
    const full = this.#current;
    this.#current = this.openFile(firstNumber);
    this.#fullSince.set(full.path, Date.now());
    this.#closeIfDone(full);
  }

  #listOpen(): RecordingWriter[] {
    return [this.#current, ...this.#awaitingEvidence.values()];
  }

  #closeIfDone(writer: RecordingWriter): void {
    if (!this.#listOpen().includes(writer)) writer.close();
  }

  /** Only files with the names that a recorder gives are counted and deleted, so renaming one keeps it. */
  #listEarlierFiles(): string[] {
    const { folder } = this.#current;
    const inFolder = readdirSync(folder)
      .filter(isRecorderName)
      .map((name) => join(folder, name));
    // Ours come first, so that two of the same millisecond stay in their order.
    const files = new Set([...this.#fullSince.keys(), ...inFolder]);
    files.delete(this.path);
    return [...files]
      .map((file) => ({ file, time: this.#fullSince.get(file) ?? changedAt(file) }))
      .sort((a, b) => a.time - b.time)
      .map(({ file }) => file);
  }

  #makeRoom(): void {
    const open = this.#listOpen().map((writer) => writer.path);
    let total = Math.max(sizeOf(this.path), this.#bytesPerFile);
    for (const file of this.#listEarlierFiles().reverse()) {
      total += sizeOf(file);
      if (total <= this.maxBytes || open.includes(file)) continue;
      rmSync(file, { force: true });
      this.#fullSince.delete(file);
    }
  }
}
