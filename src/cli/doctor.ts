import { chalkStderr } from "chalk";
import { withDefault } from "../core/option-kinds.js";
import { DOCTOR_OPTIONS } from "../diagnose/doctor/options.js";
import { doctor } from "../diagnose/doctor.js";
import { diagnosisLines } from "../report/diagnosis-text.js";
import { DOCTOR_PAGE } from "../report/doctor-page.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { onProgress, print, warn } from "./output.js";
import { Progress } from "./progress.js";
import { interruptible } from "./signals.js";

export const doctorCommand = defineCommand({
  usage: "doctor [paths..]",
  describe: "Say whether your agent works on your server, and find a fix that has been tried",
  options: { ...DOCTOR_OPTIONS, html: withDefault(DOCTOR_PAGE, DOCTOR_OPTIONS.html) },
  examples: [
    ["$0 doctor --client claude-code -- llama-server -m model.gguf", "Does this agent work?"],
    ["$0 doctor --model qwen3-coder -- ollama serve", "Do the agents work on Ollama?"],
    ["$0 doctor recordings --llama-server ./old --llama-server ./new", "What cures these failures?"],
  ],
  async run(options) {
    const progress = new Progress();
    const told = new Set<string>();
    function onStep(step: string): void {
      if (told.has(step)) return;
      told.add(step);
      progress.stop();
      process.stderr.write(`${chalkStderr.dim(printable(step))}\n`);
    }
    progress.start(undefined);
    const outcome = await interruptible((signal) =>
      doctor({ ...options, signal, warn, onProgress, onStep, onTrial: () => progress.advance() }).finally(
        () => progress.stop(),
      ),
    );
    print(`\n${diagnosisLines(outcome).join("\n").trimEnd()}`);
    print(`Report: ${printable(options.html)}`);
    return outcome.exitCode;
  },
});
