// What a build does where its command line is silent. Its own help and version tell.
import type { Binary } from "../puppet/binary.js";
import { readLlamaIdentity } from "../puppet/identity.js";

export interface BuildFacts {
  hasFlag(flag: string): boolean;
  needsJinjaFlag: boolean;
  defaultPort?: string;
  /** Whether it is the build that a server's `build_info` names. */
  isBuild(info: string): boolean;
}

export async function readBuildFacts(binary: Binary): Promise<BuildFacts> {
  await binary.check();
  const { help } = binary;
  // Packagers' builds have wrong numbers, so only the commit is compared.
  const { commit } = readLlamaIdentity(await binary.fetchVersion());
  return {
    hasFlag: (flag) => new RegExp(`${flag}(?![\\w-])`).test(help),
    needsJinjaFlag: !binary.hasJinjaByDefault,
    defaultPort: /^--port [^(]*\(default: (\d+)/m.exec(help)?.[1],
    isBuild: (info) => commit !== undefined && info.includes(commit),
  };
}
