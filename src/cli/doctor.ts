import chalk, { chalkStderr } from "chalk";
import { withDefault } from "../core/option-kinds.js";
import { EXIT } from "../core/options.js";
import { DOCTOR_OPTIONS } from "../diagnose/doctor/options.js";
import { doctor } from "../diagnose/doctor.js";
import { diagnosisLines } from "../report/diagnosis-text.js";
import { DOCTOR_PAGE } from "../report/doctor-page.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { Questions } from "./doctor-questions.js";
import { onProgress, print, warn } from "./output.js";
import { Progress } from "./progress.js";
import { interruptible } from "./signals.js";

export const doctorCommand = defineCommand({
  usage: "doctor [paths..]",
  describe: "Say whether your agent works on your server, and find a fix that has been tried",
  options: { ...DOCTOR_OPTIONS, html: withDefault(DOCTOR_PAGE, DOCTOR_OPTIONS.html) },
  examples: [
    ["$0 doctor", "Find my server and my agents. Do they work?"],
    ["$0 doctor http://gpu-box:8080 --model qwen3-coder", "Do the agents work on this server?"],
    ["$0 doctor --client claude-code -- llama-server -m model.gguf", "Does this agent work?"],
    ["$0 doctor recordings --llama-server ./old --llama-server ./new", "What cures these failures?"],
  ],
  async run(options) {
    const progress = new Progress();
    const told = new Set<string>();
    const questions = new Questions(() => progress.stop());
    function onStep(step: string, kind?: "trial"): void {
      if (kind === "trial") progress.describe(printable(step));
      if (kind === "trial" || told.has(step)) return;
      told.add(step);
      questions.whenAnswered(() => {
        progress.stop();
        process.stderr.write(`${chalkStderr.dim(printable(step))}\n`);
      });
    }
    const onTrial = (): void => questions.whenAnswered(() => progress.advance());
    function onListening(address: string): void {
      progress.stop();
      print(
        `Point your agent at ${chalk.bold(`${address}/v1`)} (on the Messages or Ollama API, without /v1), and give it any task.`,
      );
      print(
        chalk.dim(
          "Any model name and key will do. No model answers, and the agent is asked to run nothing. Point it back afterwards.",
        ),
      );
    }
    progress.start(undefined);
    const outcome = await interruptible((signal) =>
      doctor({
        ...options,
        ...questions.asOptions(signal),
        signal,
        warn,
        onProgress,
        onStep,
        onTrial,
        onListening,
      }).finally(() => progress.stop()),
    );
    const lack =
      outcome.exitCode === EXIT.conforms ? "" : " was not written, since not everything could be checked.";
    const written = [
      `Report: ${options.html}`,
      ...(options.updateBaseline ? [`Baseline: ${options.baseline}${lack}`] : []),
    ];
    print(`\n${diagnosisLines(outcome, written.map(printable)).join("\n").trimEnd()}`);
    return outcome.exitCode;
  },
});
