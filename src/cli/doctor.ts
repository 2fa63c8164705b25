import { chalkStderr } from "chalk";
import { DEFAULT_FIX_FOLDER } from "../diagnose/doctor/fix-folder.js";
import { doctor } from "../diagnose/doctor.js";
import { diagnosisLines } from "../report/diagnosis-text.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import {
  afterDashes,
  count,
  formatsOption,
  libraryOptions,
  repeatable,
  ruleOptions,
  text,
} from "./options.js";
import { print } from "./output.js";
import { Progress } from "./progress.js";
import { interruptible } from "./signals.js";

export const doctorCommand = defineCommand(
  "doctor [paths..]",
  "Say whether your agent works on your server, and find a fix that has been tried",
  (parser) =>
    parser
      .positional("paths", {
        type: "string",
        array: true,
        describe: "Recordings or cases whose failures to cure",
      })
      .options({
        client: repeatable(
          "claude-code, codex, opencode, pi, or a recording of another agent. Default: all four",
        ),
        "llama-server": repeatable(
          "A build to try. The first is yours, unless your command line follows --. LABEL=BIN names it",
        ),
        ollama: repeatable("An Ollama binary to try. --model names your model"),
        vllm: repeatable("A vLLM binary to try. Its own flags go after --"),
        sglang: repeatable("A Python that has SGLang, whose parsers are tried on recordings and cases"),
        template: text("Your template: a file, GGUF, recording, URL or Hugging Face id"),
        "model-file": text("Your GGUF file, of which only the header is read"),
        templates: text(
          "Folder in which cases' templates are looked up by file name (env CONFORM_TEMPLATES)",
        ),
        server: repeatable(
          "Try the live model at this URL, with the proxy's remedies only. Key: env CONFORM_API_KEY",
        ),
        model: text("The model name to send to --server, or your model on Ollama"),
        repeat: count("repeat", "Send each request to --server this many times"),
        concurrency: count("concurrency", "Requests under way at once to --server"),
        out: text(`The folder for the files of fixes. Default: ${DEFAULT_FIX_FOLDER}`),
        json: text("Also write the verdicts and fixes as JSON"),
        formats: formatsOption,
        ...ruleOptions,
        jobs: count("jobs", "How many puppet servers work at once. Default: one a core"),
        timeout: count("timeout", "Seconds after which a server counts as hung (puppet: 60, live: 600)"),
      })
      .example("$0 doctor --client claude-code -- llama-server -m model.gguf", "Does this agent work?")
      .example("$0 doctor --model qwen3-coder -- ollama serve", "Do the agents work on Ollama?")
      .example(
        "$0 doctor recordings --llama-server ./old --llama-server ./new",
        "What cures these failures?",
      ),
  async (args) => {
    const progress = new Progress();
    const told = new Set<string>();
    function onStep(step: string): void {
      if (told.has(step)) return;
      told.add(step);
      progress.stop();
      process.stderr.write(`${chalkStderr.dim(printable(step))}\n`);
    }
    const options = { ...libraryOptions(args), serverArgs: [], command: afterDashes(args) };
    progress.start(undefined);
    const outcome = await interruptible((signal) =>
      doctor({ ...options, signal, onStep, onTrial: () => progress.advance() }).finally(() =>
        progress.stop(),
      ),
    );
    print(`\n${diagnosisLines(outcome).join("\n").trimEnd()}`);
    return outcome.exitCode;
  },
);
