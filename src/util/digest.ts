import { createHash } from "node:crypto";

/** SHA-256 in hexadecimal. Stored names and ids hold its first digits, so it must not change. */
export const digestOf = (data: string | Uint8Array): string =>
  createHash("sha256").update(data).digest("hex");
