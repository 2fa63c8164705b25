// What a build does where its command line is silent. Its own help and version tell.
import type { Binary } from "../puppet/binary.js";

export interface BuildFacts {
  hasFlag(flag: string): boolean;
  needsJinjaFlag: boolean;
  /** In tokens. 0 is the model's own. */
  defaultContext: number;
  /** Whether it is the build that a server's `build_info` names. */
  isBuild(info: string): boolean;
}

export async function readBuildFacts(binary: Binary): Promise<BuildFacts> {
  await binary.check();
  const { help } = binary;
  // Packagers' builds have wrong numbers, so only the commit is compared.
  const commit = /^version: \d+ \((\p{AHex}{7,})\)/mu.exec(await binary.fetchVersion())?.[1];
  return {
    hasFlag: (flag) => new RegExp(`${flag}(?![\\w-])`).test(help),
    needsJinjaFlag: !binary.hasJinjaByDefault,
    defaultContext: Number(/--ctx-size N[^(]*\(default: (\d+)/.exec(help)?.[1] ?? 0),
    isBuild: (info) => commit !== undefined && info.includes(commit),
  };
}
