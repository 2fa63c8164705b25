// Newer builds log no whole reply. In a log that is read afterwards, such a reply is looked for among all
// tasks, by the length of its prompt and by how it ended.
import type { Decoded } from "../../../apis/decoder.js";
import { failedTasksFor, sameOutput } from "../evidence/failed-tasks.js";
import { claim, findTask, IN_DOUBT, NOT_IN_LOG, sameCounts } from "../evidence/match.js";
import type { Task } from "./reader.js";

export class UnnamedReplies {
  /** Only tasks whose prompt is as long as that of some reply are kept. */
  readonly #tasksByPromptLength = new Map<number | undefined, Task[]>();

  constructor(replies: Decoded[]) {
    for (const { attempt } of replies)
      if (attempt.promptTokens !== undefined) this.#tasksByPromptLength.set(attempt.promptTokens, []);
  }

  /** Takes a task once the log has had time to show its prompt. */
  add(task: Task): void {
    this.#tasksByPromptLength.get(task.promptTokens)?.push(task);
  }

  find({ attempt, envelope }: Decoded): Task | string {
    const tasks = this.#tasksByPromptLength.get(attempt.promptTokens) ?? [];
    if (!attempt.failure) {
      const counted = tasks.filter((task) => task.finished && sameCounts(task, attempt));
      return counted.length > 0 ? findTask(counted, attempt, envelope) : NOT_IN_LOG;
    }
    const [first, ...others] = failedTasksFor(attempt, tasks);
    if (!first) return NOT_IN_LOG;
    return others.every((other) => sameOutput(other, first)) ? claim(first, attempt) : IN_DOUBT;
  }
}
