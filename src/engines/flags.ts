// Reads and edits a server's flags. Each engine says how its program spells them.

export interface Flag {
  /** Its long name. Empty for words that belong to no flag, such as `vllm serve MODEL`. */
  name: string;
  values: string[];
  /** As it was typed, with its values. */
  words: string[];
}

export interface Spelling {
  /** The long name for each other name. */
  aliases?: Record<string, string>;
  /** How many values a flag takes. Any other takes the words up to the next flag. */
  valueCounts?: Record<string, number>;
  /** The program refuses `--flag=value`, so such a word is an unknown flag. */
  refusesJoinedValues?: boolean;
}

const FLAG_START = /^--?[a-z]/i;

export class FlagSyntax {
  constructor(readonly spelling: Spelling = {}) {}

  list(args: readonly string[]): Flag[] {
    const flags: Flag[] = [];
    for (const word of args) {
      const last = flags.at(-1);
      if (last && this.#takes(last, word)) {
        last.values.push(word);
        last.words.push(word);
      } else flags.push(this.#begin(word));
    }
    return flags;
  }

  has(args: readonly string[], name: string): boolean {
    return this.list(args).some((flag) => flag.name === name);
  }

  /** The value of the flag's last use, which is the one that servers take. */
  value(args: readonly string[], name: string): string | undefined {
    return this.list(args).findLast((flag) => flag.name === name)?.values[0];
  }

  /** Drops every use of these flags. A flag that is added takes the place of its earlier uses. */
  edit(args: readonly string[], drop: readonly string[], add: readonly string[] = []): string[] {
    const gone = [...drop, ...this.list(add).map(({ name }) => name)];
    const kept = this.list(args).filter(({ name }) => name === "" || !gone.includes(name));
    return [...kept.flatMap(({ words }) => words), ...add];
  }

  #takes({ name, values }: Flag, word: string): boolean {
    const count = this.spelling.valueCounts?.[name];
    return count === undefined ? !FLAG_START.test(word) : values.length < count;
  }

  #begin(word: string): Flag {
    if (!FLAG_START.test(word)) return { name: "", values: [word], words: [word] };
    const { aliases, refusesJoinedValues } = this.spelling;
    const [typed = "", joined] = refusesJoinedValues ? [word] : word.split(/=(.*)/s);
    // Servers read `_` in a flag as `-`.
    const name = typed.replaceAll("_", "-");
    return { name: aliases?.[name] ?? name, values: joined === undefined ? [] : [joined], words: [word] };
  }
}
