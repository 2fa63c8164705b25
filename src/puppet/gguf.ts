// Writes the GGUF container, version 3.

export interface Tensor {
  /** The innermost dimension first. */
  shape: number[];
  data: Float32Array;
}

/** A metadata value: its GGUF type code, and its bytes. */
export type Value = [type: number, bytes: Buffer];

const ALIGNMENT = 32;
const F32_TENSOR = 0;

const bytesOf = (array: { buffer: ArrayBufferLike }): Buffer => Buffer.from(array.buffer);
const uint32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const uint64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (text: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes: Buffer): Buffer =>
  Buffer.concat([bytes, Buffer.alloc(-bytes.length & (ALIGNMENT - 1))]);

export const u32 = (value: number): Value => [4, uint32(value)];
export const i32 = (value: number): Value => [5, bytesOf(Int32Array.of(value))];
export const f32 = (value: number): Value => [6, bytesOf(Float32Array.of(value))];
export const bool = (value: boolean): Value => [7, Buffer.of(Number(value))];
export const text = (value: string): Value => [8, string(value)];
export const list = (values: Value[]): Value => [
  9,
  Buffer.concat([uint32(values[0]?.[0] ?? 0), uint64(values.length), ...values.map(([, bytes]) => bytes)]),
];

export function writeGguf(metadata: Record<string, Value>, tensors: Record<string, Tensor>): Buffer {
  const head = [
    Buffer.from("GGUF"),
    uint32(3),
    uint64(Object.keys(tensors).length),
    uint64(Object.keys(metadata).length),
  ];
  for (const [key, [type, bytes]] of Object.entries(metadata)) head.push(string(key), uint32(type), bytes);
  const blocks: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, data }] of Object.entries(tensors)) {
    head.push(string(name), uint32(shape.length), ...shape.map(uint64), uint32(F32_TENSOR), uint64(offset));
    const block = padded(bytesOf(data));
    blocks.push(block);
    offset += block.length;
  }
  return Buffer.concat([padded(Buffer.concat(head)), ...blocks]);
}
