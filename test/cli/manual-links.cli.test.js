// Every relative link of the README and the manual must lead to a file, and every anchor to a heading.
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { marked } from "marked";
import { expect, it } from "vitest";
import { PAGES, textOf } from "../support/manual.js";

const ROOT = new URL("../../", import.meta.url);

function findTokens(markdown, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (page) =>
  findTokens(textOf(page), "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function findLinks(page, markdown = textOf(page)) {
  return findTokens(markdown, "link", "image")
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split("#");
      return { href, anchor, target: path ? posix.join(posix.dirname(page), path) : page };
    });
}

const findBrokenLinks = (page, markdown) =>
  findLinks(page, markdown)
    .filter(
      ({ target, anchor }) =>
        !existsSync(new URL(target, ROOT)) || (anchor && !anchorsOf(target).includes(anchor)),
    )
    .map(({ href }) => href);

it.for(PAGES)("the links of %s lead somewhere", (page) => {
  expect(findBrokenLinks(page)).toEqual([]);
});

it("finds a link to a missing page and to a missing heading", () => {
  const markdown = "[a](commands.md#conform-run) [b](gone.md) [c](commands.md#gone) `[d](code.md)`";
  expect(findBrokenLinks("docs/reference/rules.md", markdown)).toEqual(["gone.md", "commands.md#gone"]);
});

it("the index lists every page", () => {
  const listed = ["README.md", "docs/README.md", ...findLinks("docs/README.md").map(({ target }) => target)];
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});
