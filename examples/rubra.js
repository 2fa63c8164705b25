// Teaches conform the format of Rubra's models, which wrap each call in two plain words.
//
//   conform examples/rubra-cases --parser examples/rubra.js
//   conform record --formats examples/rubra.js -- llama-server -m rubra.gguf

/** @type {import("llama-conform").FormatDeclaration[]} */
export const formats = [
  {
    id: "rubra",
    calls: { syntax: "json", open: "starttoolcall", close: "endtoolcall" },
    endTokens: ["<|eot_id|>"],
  },
];
