// The doctor's questions, asked in a terminal.
import { createInterface } from "node:readline";
import type { DoctorOptions } from "../diagnose/doctor.js";
import { printable } from "../report/terminal-text.js";

export class Questions {
  /** What would have been printed over an open question. */
  #held: (() => void)[] | undefined;

  constructor(readonly beforeAsking: () => void) {}

  whenAnswered(print: () => void): void {
    if (this.#held) this.#held.push(print);
    else print();
  }

  /** Empty where nobody is there to answer. Some CI services give a job a terminal. */
  asOptions(signal: AbortSignal): Pick<DoctorOptions, "confirm" | "choose"> {
    if (!process.stdin.isTTY || !process.stderr.isTTY || process.env.CI) return {};
    return {
      confirm: async (question) => /^y(?:es)?$/i.test(await this.#ask([`${question} [y/N] `], signal)),
      choose: (question, choices) => this.#choose(question, choices, signal),
    };
  }

  async #choose(question: string, choices: string[], signal: AbortSignal): Promise<number | undefined> {
    const prompt = `Type a number from 1 to ${choices.length}, or nothing to stop: `;
    const listed = choices.map((choice, at) => `  ${at + 1}. ${choice}`);
    let answer = await this.#ask([question, ...listed, prompt], signal);
    while (answer !== "" && !(Number(answer) - 1 in choices)) answer = await this.#ask([prompt], signal);
    return answer === "" ? undefined : Number(answer) - 1;
  }

  /** The terminal edits the line itself, so that Ctrl-C stays a signal. The end of the input is an empty answer. */
  async #ask(lines: string[], signal: AbortSignal): Promise<string> {
    this.beforeAsking();
    const held: (() => void)[] = [];
    this.#held = held;
    process.stderr.write(lines.map(printable).join("\n"));
    const input = createInterface({ input: process.stdin, terminal: false, signal });
    const { value = "", done } = await input[Symbol.asyncIterator]().next();
    if (done) process.stderr.write("\n");
    input.close();
    this.#held = undefined;
    for (const print of held) print();
    return value.trim();
  }
}
