// How the doctor sets Parrot up. Version 3 has lost the flag --keep-spaces, and --loud never helps.
import { Program, withoutWrapper } from "../../../src/engines/program.ts";

class ParrotProgram extends Program {
  meet(need) {
    const flags = Number(this.location) < 3 ? ["--loud", "--keep-spaces"] : ["--loud"];
    return need === "usual-settings" ? flags.map((flag) => ({ step: `Add ${flag}.`, add: [flag] })) : [];
  }

  readAccess({ args }) {
    const proxyObstacle = this.syntax.has(args, "--whisper") ? "whispers" : undefined;
    return { port: "7007", proxyObstacle };
  }

  writeCommand({ args }) {
    return { words: ["parrot", this.location, ...args], caveats: [] };
  }
}

export const parrotSupport = {
  splitCommand: (words) => (words[0] === "parrot" ? withoutWrapper(words.slice(1), 0) : undefined),
  open: (named) => new ParrotProgram(named),
};
