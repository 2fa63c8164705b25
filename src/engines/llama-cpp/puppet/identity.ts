import type { EngineIdentity } from "../../../core/result.js";

/** A build counts the commits of the clone that it was made from, so that of a shallow clone has a far lower number. */
const LOWEST_REAL_BUILD = 1000;
const WORDINGS = [
  /^version: (\d+) \((\p{AHex}{7,})?/mu,
  /^version: \S+ \(build (\d+), commit (\p{AHex}{7,})?/mu,
];

/** `versionText` is what `llama-server --version` prints. */
export function readLlamaIdentity(versionText: string): EngineIdentity {
  const [, number, commit] = WORDINGS.map((wording) => wording.exec(versionText)).find(Boolean) ?? [];
  return { name: "llama.cpp", version: Number(number) >= LOWEST_REAL_BUILD ? number : undefined, commit };
}
