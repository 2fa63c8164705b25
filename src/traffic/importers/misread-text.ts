// An archive holds text, not bytes. Where a body names no charset, Chromium has decoded it as Windows-1252, and
// mitmproxy as Latin-1, though all four APIs send UTF-8. Both keep every byte, so that can be undone.
import { isUtf8 } from "node:buffer";

/** What Windows-1252 makes of the bytes from 0x80 to 0x9f. It agrees with Latin-1 on all others. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const ONLY_IN_WINDOWS_1252 = new RegExp(`[${WINDOWS_1252}]`, "g");

/** UTF-8 that was read byte by byte. Words do end in É or ß before a punctuation mark, so those prove nothing. */
const MISREAD_CHARACTER = /(?![Éß])[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}/;
const BEYOND_ONE_BYTE = /[\u0100-\ufffc]/;

/** The bytes that were sent. Undefined where the text was misread, and has lost some of them. */
export function recoverBytes(text: string, contentType: string): Buffer | undefined {
  if (/json|charset="?utf-?8/i.test(contentType)) return Buffer.from(text);
  const asLatin1 = text.replace(ONLY_IN_WINDOWS_1252, (character) =>
    String.fromCharCode(0x80 + WINDOWS_1252.indexOf(character)),
  );
  if (BEYOND_ONE_BYTE.test(asLatin1) || !MISREAD_CHARACTER.test(asLatin1)) return Buffer.from(text);
  const bytes = Buffer.from(asLatin1, "latin1");
  return isUtf8(bytes) && !text.includes("\ufffd") ? bytes : undefined;
}
