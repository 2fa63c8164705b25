// mitmproxy's container: each value is `LENGTH:PAYLOAD` and one character that gives its type.

export type Value = null | boolean | number | string | Buffer | Value[] | Map<string, Value>;

const MAX_DEPTH = 64;
/** Enough bytes to hold any length and its colon. */
export const HEAD_BYTES = 13;

/** Where the payload of the value at `offset` starts and ends. */
export function extent(bytes: Buffer, offset: number): [start: number, end: number] {
  const length = /^\d{1,12}(?=:)/.exec(bytes.toString("latin1", offset, offset + HEAD_BYTES))?.[0];
  if (length === undefined) throw new Error("a value does not begin with its length");
  return [offset + length.length + 1, offset + length.length + 1 + Number(length)];
}

function itemsIn(payload: Buffer, depth: number): Value[] {
  if (depth > MAX_DEPTH) throw new Error("values are nested too deeply");
  const items: Value[] = [];
  for (let offset = 0; offset < payload.length; offset = extent(payload, offset)[1] + 1)
    items.push(readValue(payload, offset, depth));
  return items;
}

export function readValue(bytes: Buffer, offset = 0, depth = 0): Value {
  const [start, end] = extent(bytes, offset);
  const payload = bytes.subarray(start, end);
  switch (bytes.toString("latin1", end, end + 1)) {
    case ",":
      return payload;
    case ";":
      return payload.toString();
    case "#":
    case "^":
      return Number(payload.toString());
    case "!":
      return payload.toString() === "true";
    case "~":
      return null;
    case "]":
      return itemsIn(payload, depth + 1);
    case "}": {
      const items = itemsIn(payload, depth + 1);
      return new Map(
        items.flatMap((key, index) => (index % 2 ? [] : [[String(key), items[index + 1] ?? null]])),
      );
    }
    default:
      throw new Error("a value has no known type");
  }
}
