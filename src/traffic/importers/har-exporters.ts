// An archive holds text, not bytes. How its exporter made that text is known by the exporter's name.
import { encode as encodeWindows1252 } from "windows-1252";

export interface Habits {
  /** What it takes for the charset of a body whose content type does not mean UTF-8. All four APIs send UTF-8. */
  charset: { request?: Charset; response?: Charset };
  /** The format says that a reply is saved decompressed, and says nothing of a request. */
  decompressesRequests?: boolean;
}
type Charset = "latin1" | "windows-1252";

const MITMPROXY: Habits = { charset: { request: "latin1", response: "latin1" }, decompressesRequests: true };
const CHROMIUM: Habits = { charset: { response: "windows-1252" } };
export const FAITHFUL: Habits = { charset: {} };

const nameOf = (part: "creator" | "browser", start: string): string =>
  new RegExp(`"${part}"\\s*:\\s*\\{[^}]*?"name"\\s*:\\s*"([^"]*)"`).exec(start)?.[1]?.toLowerCase() ?? "";

/** `start` is the start of the archive's text. */
export function recogniseExporter(start: string): Habits {
  const creator = nameOf("creator", start);
  if (creator.startsWith("mitmproxy")) return MITMPROXY;
  const isChromium =
    creator === "webinspector" || (creator === "playwright" && nameOf("browser", start) === "chromium");
  return isChromium ? CHROMIUM : FAITHFUL;
}

export const meansUtf8 = (contentType: string): boolean => /json|charset="?utf-?8/i.test(contentType);

/** The bytes from which a text was decoded. Undefined if it has a character that no byte stands for. */
export function encodeAs(charset: Charset, text: string): Buffer | undefined {
  if (charset === "latin1") return /[\u0100-\uffff]/.test(text) ? undefined : Buffer.from(text, charset);
  try {
    return Buffer.from(encodeWindows1252(text));
  } catch {
    return undefined;
  }
}
