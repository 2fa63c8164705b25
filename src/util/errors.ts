/** Misuse or a broken set-up. The message names the cause and is shown without a stack trace. */
export class ConformError extends Error {
  override name = "ConformError";
}

const SYSTEM_ERRORS: Record<string, string> = {
  EACCES: "permission denied",
  EADDRINUSE: "the port is in use",
  ECONNREFUSED: "connection refused",
  ECONNRESET: "the connection was closed",
  EDQUOT: "the disk quota is used up",
  EEXIST: "a file is in the way",
  EFBIG: "the file has reached its size limit",
  EISDIR: "it is a folder",
  ENOENT: "no such file or folder",
  ENOSPC: "the disk is full",
  ENOTDIR: "a file is in the way",
  ENOTFOUND: "unknown host",
  EROFS: "the disk is read-only",
  DEPTH_ZERO_SELF_SIGNED_CERT: "its certificate is self-signed. Name it in NODE_EXTRA_CA_CERTS",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text; save it as UTF-8",
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function describeError(error: unknown): string {
  return SYSTEM_ERRORS[errorCode(error) ?? ""] ?? (error instanceof Error ? error.message : String(error));
}

/** Runs a system call, and turns its failure into "`what`: cause". */
export function explaining<T>(what: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw error instanceof ConformError ? error : new ConformError(`${what}: ${describeError(error)}`);
  }
}

/** For a call whose failure is an answer too, and needs no explaining. */
export function unlessItThrows<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
