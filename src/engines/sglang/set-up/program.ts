// A Python that has SGLang.
import type { ProgramSupport } from "../../program.js";
import type { CommandPlan, Settings, WrittenCommand } from "../../set-up.js";
import { NamedParsersProgram } from "../../set-up-parsers.js";

class SglangProgram extends NamedParsersProgram {
  override readonly abilities = { onlyParses: true };

  protected startWords(model: string): string[] {
    return [this.location, "-m", "sglang.launch_server", "--model-path", model];
  }

  override writeCommand(settings: Settings, plan: CommandPlan): WrittenCommand {
    const { words, caveats } = super.writeCommand(settings, plan);
    return { words, caveats: [...caveats, "Only SGLang's parsers were tried, and not its prompt."] };
  }
}

export const sglangSupport: ProgramSupport = { open: (named) => new SglangProgram(named) };
