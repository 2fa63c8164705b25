import { afterAll, vi } from "vitest";

const REGISTRY = "../../src/engines/all.ts";

/** The library, as it would be with one more entry in the registry. Nothing else of it knows Parrot. */
export async function loadLibraryWithParrot() {
  // Test files share their modules, and these must be neither those of an earlier file nor left to a later one.
  vi.resetModules();
  vi.doMock(REGISTRY, async (importOriginal) => {
    const [{ KNOWN_ENGINES }, { parrotEngine }] = [
      await importOriginal(),
      await import("./parrot/engine.js"),
    ];
    return { KNOWN_ENGINES: [...KNOWN_ENGINES, parrotEngine] };
  });
  afterAll(() => {
    vi.doUnmock(REGISTRY);
    vi.resetModules();
  });
  return import("../../src/index.ts");
}
