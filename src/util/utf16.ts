// Windows PowerShell's `>` writes UTF-16, and says so with a byte-order mark.
import { ConformError } from "./errors.js";

const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

export const declaredEncoding = (start: Buffer): string =>
  BYTE_ORDER_MARKS[start.toString("hex", 0, 2)] ?? "utf-8";

/** Such a log is not converted, since PowerShell may also have changed the model's text in it. */
export function explainUtf16Log(start: Buffer, name: string): string | undefined {
  return declaredEncoding(start) === "utf-8"
    ? undefined
    : `cannot read ${name}: it is UTF-16 text, as PowerShell's > writes it. Start the server with --log-file FILE, or redirect its output in cmd.exe`;
}

export function refuseUtf16Log(start: Buffer, name: string): void {
  const cause = explainUtf16Log(start, name);
  if (cause) throw new ConformError(cause);
}
