// The pages of the manual, by their paths from the root of the repository.
import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { inRepo } from "./cli.js";

export const PAGES = [
  "README.md",
  ...readdirSync(inRepo("docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name.replaceAll(sep, "/")}`)
    .sort(),
];

export const textOf = (page) => readFileSync(inRepo(page), "utf8");
