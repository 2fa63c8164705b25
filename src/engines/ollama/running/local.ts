// The program of an Ollama on this machine.
import { findOnPath, trustedProgram } from "../../../util/processes/local-process.js";
import { readOutput } from "../../../util/processes/output.js";
import type { LocalSupport, RunningServer } from "../../running.js";
import { isServeCommand } from "../command.js";

/** `--version` asks the server for its version, and adds the program's own if that differs. */
async function isVersionOf(program: string, { url, version }: RunningServer): Promise<boolean> {
  const said = await readOutput([program, "--version"], { ...process.env, OLLAMA_HOST: url.origin });
  const versions = [...said.matchAll(/version is (\S+)/g)].map(([, each]) => each);
  return versions.length > 0 && versions.every((each) => each === version);
}

export const localOllama: LocalSupport = {
  isServer: ({ words }) => isServeCommand(words),

  async findCommand({ server, process: found }) {
    const program = (found && trustedProgram(found)) ?? findOnPath("ollama");
    return program !== undefined && (await isVersionOf(program, server)) ? [program, "serve"] : undefined;
  },
};
