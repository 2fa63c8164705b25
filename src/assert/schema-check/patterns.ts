// Tools' patterns are often written for Python, Go or Rust.

const LEADING_FLAGS = /^\(\?([ims]+)\)/;
/** `\p{L}` needs the Unicode flag, which refuses the needless escapes that other patterns have. */
const NEEDS_UNICODE = /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u;
/** JavaScript accepts these anchors and classes, but takes them for plain letters. */
const MEANT_OTHERWISE = /(?<!\\)(?:\\\\)*\\[AZz]|\[:[a-z]+:\]/;

/** Undefined if JavaScript cannot run it as it is meant. */
export function readPattern(pattern: string): RegExp | undefined {
  if (MEANT_OTHERWISE.test(pattern)) return undefined;
  const flags = (LEADING_FLAGS.exec(pattern)?.[1] ?? "") + (NEEDS_UNICODE.test(pattern) ? "u" : "");
  try {
    return new RegExp(pattern.replace(LEADING_FLAGS, "").replaceAll("(?P<", "(?<"), flags);
  } catch {
    return undefined;
  }
}
