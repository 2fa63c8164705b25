// Any text as a C++17 expression that gives its UTF-8 bytes.

/** What an editor would hide, change or reorder. */
const UNSEEN = /[\p{C}\p{Zl}\p{Zp}]/u;
const ESCAPES: Record<string, string> = {
  "\\": "\\\\",
  '"': '\\"',
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "?": "\\?",
};
/** MSVC takes no piece of more than 16,380 bytes. */
const MAX_PIECE = 1000;

// Octal, since a hexadecimal escape would swallow the digits after it. Two question marks can begin a trigraph.
const escaped = (text: string): string =>
  text.replace(
    new RegExp(`[\\\\"]|(?<=\\?)\\?|${UNSEEN.source}`, "gu"),
    (character) =>
      ESCAPES[character] ??
      [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );

/** One piece for each line of the text. `indent` stands before all but the first. */
export function cppString(text: string, indent = ""): string {
  const pieces = text.match(new RegExp(`[^\\n]{1,${MAX_PIECE}}\\n?|\\n`, "gu")) ?? [""];
  const literal = pieces.map((piece) => `"${escaped(piece)}"`).join(`\n${indent}`);
  // A plain literal would end at its first NUL.
  return text.includes("\0") ? `std::string(${literal}, ${Buffer.byteLength(text)})` : literal;
}

/** JSON reads best in a raw literal, where one can hold it. */
export function cppJson(json: string, indent = ""): string {
  const fitsRaw =
    json.length <= MAX_PIECE * 4 && !json.includes(')"') && !json.includes("??") && !UNSEEN.test(json);
  return fitsRaw ? `R"(${json})"` : cppString(json, indent);
}

/** A line comment that no text can end or prolong. */
export const cppComment = (text: string): string =>
  `// ${escaped(text)
    .replaceAll('\\"', '"')
    .replace(/[\\\s]+$/, "")}`;
