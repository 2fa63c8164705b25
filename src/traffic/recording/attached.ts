// Raw output that `conform attach` has appended. It stands far from its exchange, so it is looked up by place.
import { appendFileSync, closeSync, openSync, readSync } from "node:fs";
import type { SideEvidence } from "../../core/exchange.js";
import { explaining } from "../../util/errors.js";
import { tryParseJson } from "../../util/json.js";
import { linesOf } from "./lines.js";
import { type AnyRecord, bodyRecord } from "./records.js";

const START = Buffer.from('{"type":"evidence","attached":true,"exchange":');

type Attached = Pick<SideEvidence, "raw" | "grammarError">;

/** One write to a file opened for appending, so that it is safe beside a recorder that is still running. */
export function appendAttached(file: string, exchange: number, { raw, grammarError }: Attached): void {
  const record: AnyRecord = { type: "evidence", attached: true, exchange, raw, grammar_error: grammarError };
  // The file may end in a torn line.
  explaining(`cannot write to ${file}`, () => appendFileSync(file, `\n${JSON.stringify(record)}\n`));
}

/** Gives the function that finds what was attached to an exchange. */
export async function attachedIn(file: string): Promise<(exchange: number) => Attached | undefined> {
  const places = new Map<number, [offset: number, length: number]>();
  for await (const lines of linesOf(file))
    for (const { offset, bytes } of lines)
      if (bytes.subarray(0, START.length).equals(START)) {
        const exchange = Number.parseInt(bytes.toString("latin1", START.length, START.length + 16), 10);
        places.set(exchange, [offset, bytes.length]);
      }
  return (exchange) => {
    const [offset, length] = places.get(exchange) ?? [];
    if (length === undefined) return undefined;
    const bytes = Buffer.alloc(length);
    const descriptor = explaining(`cannot read ${file}`, () => openSync(file, "r"));
    readSync(descriptor, bytes, 0, length, offset ?? 0);
    closeSync(descriptor);
    const record = bodyRecord.safeParse(tryParseJson(bytes.toString())).data;
    return record?.type === "evidence" ? { raw: record.raw, grammarError: record.grammar_error } : undefined;
  };
}
