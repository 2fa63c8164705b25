import type { WireResponse } from "../util/wire.js";

/**
 * The parts of a body, each with the time at which its last byte arrived. `chunks` are those of the wire.
 * For a compressed body, the times that they give are only proportional.
 */
export function timeParts(parts: string[], chunks: WireResponse["chunks"]): { part: string; ms: number }[] {
  const size = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
  const scale = chunks.reduce((sum, [, bytes]) => sum + bytes, 0) / size;
  let [fed, arrived, next, ms] = [0, 0, 0, 0];
  return parts.map((part) => {
    fed += Buffer.byteLength(part);
    for (let chunk = chunks[next]; chunk && arrived < fed * scale; chunk = chunks[++next]) {
      ms = chunk[0];
      arrived += chunk[1];
    }
    return { part, ms };
  });
}
