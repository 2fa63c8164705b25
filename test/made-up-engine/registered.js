import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { inRepo, scratch } from "../support/cli.js";

const withParrot = {
  name: "parrot",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/all\.js$/ }, ({ importer }) =>
      importer === inRepo("src/engines/registry.ts")
        ? { path: inRepo("test/made-up-engine/all.js") }
        : undefined,
    );
    // A module finds the package's files from the place where its source lies.
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path))),
      loader: "ts",
    }));
  },
};

/**
 * The library, as it would be with one more entry in the registry. Nothing else of it knows Parrot.
 * It is a copy in one file, since test files share their modules, and loading those anew takes seconds.
 */
export async function loadLibraryWithParrot() {
  const folder = scratch();
  symlinkSync(inRepo("node_modules"), join(folder, "node_modules"), "junction");
  const outfile = join(folder, "library.mjs");
  await build({
    entryPoints: [inRepo("src/index.ts")],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    plugins: [withParrot],
  });
  // Each copy of the library cleans up at the exit.
  process.setMaxListeners(0);
  return import(pathToFileURL(outfile));
}
