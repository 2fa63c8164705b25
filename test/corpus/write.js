import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { CORPUS_FILES } from "./corpus.js";

for (const [path, text] of CORPUS_FILES) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
console.log(`Wrote ${CORPUS_FILES.size} files.`);
