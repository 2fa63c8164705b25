// Writes the safetensors container.
import type { Tensor } from "../../../puppet/gguf.js";

const ALIGNMENT = 8;

export function writeSafetensors(tensors: Record<string, Tensor>): Buffer {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { shape, data }]) => {
    end += data.byteLength;
    return [name, { dtype: "F32", shape: shape.toReversed(), data_offsets: [end - data.byteLength, end] }];
  });
  const text = JSON.stringify(Object.fromEntries(entries));
  const header = Buffer.from(text.padEnd(Math.ceil(text.length / ALIGNMENT) * ALIGNMENT));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
    header,
    ...Object.values(tensors).map(({ data }) => Buffer.from(data.buffer)),
  ]);
}
