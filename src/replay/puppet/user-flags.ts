// The flags with which the user runs llama-server, sorted by what they mean to a puppet.

/** These concern the real model, the machine, the network, the log or sampling, and would break the puppet. */
const NOT_FOR_PUPPET = new RegExp(
  `^(?:-(?:c|n|t|tb|b|ub|np|fa|ngl|ot|sm|ts|mg|dev|ctk|ctv|cram|kvu|ncmoe|cmoe|a|v|lv|l|s|mm|mmu|mu|md|ngld|hf\\w*)|--(?:${[
    "host|port|path|api-(?:key|prefix).*|ssl-.*|alias|timeout|log-.*|verbos.*",
    "model-.*|models-.*|hf-.*|docker-.*|(?:no-)?mmproj.*|lora.*|control-vector.*|spec-.*|.*draft.*|override-.*",
    "ctx-size|(?:n-)?predict|parallel|threads.*|u?batch-size|flash-attn|.*gpu.*|.*-moe|device|.*split.*|cache-.*",
    "rope-.*|yarn-.*|fit.*|mlock|(?:no-)?mmap|kv-unified|context-shift|sleep-.*",
    "temp.*|top-.*|min-p|typical.*|.*-penalty|repeat-.*|dry-.*|xtc-.*|mirostat.*|dynatemp-.*|sampl.*|seed|logit-bias|ignore-eos",
  ].join("|")}))$`,
);

export interface UserFlags {
  modelFile?: string;
  templateFile?: string;
  passed: string[];
  /** The names of the flags that are left out. Their values may be keys. */
  leftOut: string[];
}

export function sortUserFlags(args: readonly string[]): UserFlags {
  const groups: string[][] = [];
  for (const word of args) {
    const last = groups.at(-1);
    if (last && !/^--?[a-z]/i.test(word)) last.push(word);
    else groups.push([word]);
  }
  const flags: UserFlags = { passed: [], leftOut: [] };
  for (const [given = "", ...values] of groups) {
    const flag = given.replaceAll("_", "-");
    if (flag === "-m" || flag === "--model") flags.modelFile = values[0];
    else if (flag === "--chat-template-file") flags.templateFile = values[0];
    // A whole command line may have been pasted, with the program in front.
    else if (!flag.startsWith("-") || NOT_FOR_PUPPET.test(flag)) flags.leftOut.push(given);
    else flags.passed.push(given, ...values);
  }
  return flags;
}
