// The content encodings of HTTP.
import { brotliDecompressSync, constants, unzipSync } from "node:zlib";
import { Decompress, ZstdErrorCode } from "fzstd";
import { errorCode } from "../util/errors.js";

/** It reads as much as there is of a body that was cut short, and throws `TOO_LARGE_CODE` past the limit. */
type Decompressor = (body: Uint8Array, maxOutputLength: number) => Uint8Array;

export const TOO_LARGE_CODE = "ERR_BUFFER_TOO_LARGE";

/** The library recurses for each frame of what it is given, and a stream may have a frame for each event. */
const ZSTD_SLICE_BYTES = 16 * 1024;

const unzip: Decompressor = (body, maxOutputLength) =>
  unzipSync(body, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength });

const unbrotli: Decompressor = (body, maxOutputLength) =>
  brotliDecompressSync(body, { finishFlush: constants.BROTLI_OPERATION_FLUSH, maxOutputLength });

const unzstd: Decompressor = (body, maxOutputLength) => {
  const blocks: Uint8Array[] = [];
  let size = 0;
  const stream = new Decompress((block) => {
    size += block.length;
    if (size > maxOutputLength) throw Object.assign(new RangeError("too large"), { code: TOO_LARGE_CODE });
    blocks.push(block);
  });
  try {
    for (let at = 0; at < body.length; at += ZSTD_SLICE_BYTES)
      stream.push(body.subarray(at, at + ZSTD_SLICE_BYTES), at + ZSTD_SLICE_BYTES >= body.length);
  } catch (error) {
    if (errorCode(error) !== String(ZstdErrorCode.UnexpectedEOF)) throw error;
  }
  return Buffer.concat(blocks);
};

export const DECOMPRESSORS: ReadonlyMap<string, Decompressor> = new Map([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", unbrotli],
  ["zstd", unzstd],
]);

/** A message's encodings, in the order in which they must be undone. */
export const listEncodings = (headers: Record<string, string>): string[] =>
  (headers["content-encoding"] ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((name) => name && name !== "identity")
    .reverse();
